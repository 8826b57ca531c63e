import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query'
import { api, ask, type Schemas } from '../api/client'
import { useCatalogue, type Catalogue } from '../tags/catalogue'

export type Item = Schemas['Item']

/** The columns to ask for, so that a ProductTable can show these with each product's title and picture. */
export function withIdentity(catalogue: Catalogue, columns: string[]): string[] {
  return [...new Set([catalogue.title ?? catalogue.key, ...catalogue.pictures.map((tag) => tag.name), ...columns])]
}

/** A selection's products, a page at a time. The last answer stays until the next has come. */
export function useProducts(request: Schemas['SelectionRequest']) {
  const catalogue = useCatalogue()
  const body = { limit: 50, ...request, columns: withIdentity(catalogue, request.columns ?? []) }
  const live = catalogue.tags.some((tag) => tag.live)
  const query = useInfiniteQuery({
    queryKey: ['products', catalogue.day, body],
    queryFn: ({ pageParam, signal }) => ask(api.POST('/api/v1/select', { body: { ...body, cursor: pageParam }, signal })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    // Refreshing asks for every page again, and would move rows under someone who has scrolled far.
    refetchInterval: (query) => live && query.state.data?.pages.length === 1 && 3000,
    refetchOnWindowFocus: false,
    gcTime: 10_000,
    select: flatten,
  })
  const more = query.hasNextPage && !query.isFetching && !query.isPlaceholderData && !query.error
  return { query, onEnd: more ? query.fetchNextPage : undefined }
}

const flatten = ({ pages }: { pages: Schemas['SelectionAnswer'][] }) => pages.flatMap((page) => page.items ?? [])
