import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { api, ask } from '../api/client'
import { useCatalogue } from '../tags/catalogue'

/** A rule's count and funnel, asked for at once. The last stays on screen until the next has come. */
export function useCount(asked: { rule: string; pool?: string; day?: string }) {
  const { day, tags } = useCatalogue()
  return useQuery({
    queryKey: ['count', day, asked],
    queryFn: ({ signal }) => ask(api.POST('/api/v1/select', { body: { ...asked, limit: 0, funnel: true }, signal })),
    placeholderData: keepPreviousData,
    refetchInterval: (query) => !query.state.error && tags.some((tag) => tag.live) && 2000,
  })
}
