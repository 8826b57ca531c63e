import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { api, ask } from '../../api/client'
import { keyIn } from '../../products/keys'
import { withIdentity, type Item } from '../../products/pages'
import { narrowed } from '../../rule/tree'
import { useCatalogue, type Catalogue } from '../../tags/catalogue'

/** These products in this order, with today's tags once they have come. One that the catalogue lacks has none. */
export function useItems(keys: string[], columns: string[] = []): Item[] {
  const catalogue = useCatalogue()
  const { data } = useQuery({
    queryKey: ['items', catalogue.day, keys, columns],
    enabled: keys.length > 0,
    placeholderData: keepPreviousData,
    queryFn: async ({ signal }) => {
      const rule = await narrowed('', [keyIn(catalogue.key, keys)])
      const body = { rule, columns: withIdentity(catalogue, columns), limit: Math.min(keys.length, 10_000) }
      return new Map((await ask(api.POST('/api/v1/select', { body, signal }))).items?.map((item) => [item.key, item]))
    },
  })
  return keys.map((key) => data?.get(key) ?? { key, tags: {} })
}

export const titleOf = (catalogue: Catalogue, item: Item) => item.tags[catalogue.title ?? '']?.toString()

export function useTitles(keys: string[]) {
  const catalogue = useCatalogue()
  const titles = new Map(useItems(keys).map((item) => [item.key, titleOf(catalogue, item)]))
  return (key: string) => titles.get(key)
}
