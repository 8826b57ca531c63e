import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query'
import { api, ask, type Schemas } from '../api/client'
import { about } from '../pools/pool'

export type Proposal = Schemas['ProposalsProposal']
export type State = Proposal['state']

export const tones = { pending: 'accent', accepted: 'good', rejected: 'bad', failed: 'warn', withdrawn: undefined } as const
export const states = Object.keys(tones) as State[]

export interface Filter {
  state?: State
  key?: string
  merchant?: string
}

export const filterOf = (address: URLSearchParams): Filter => ({
  state: states.find((state) => state === address.get('state')),
  key: address.get('key')?.trim() || undefined,
  merchant: address.get('merchant')?.trim() || undefined,
})

/** A pool's proposals: for staff all of them, and for a merchant its own. They do not change under a reader's eyes. */
export function useProposals(pool: string, staff: boolean, filter: Filter, limit = 50) {
  return useInfiniteQuery({
    queryKey: ['pools', 'proposals', pool, filter, limit],
    queryFn: ({ pageParam: cursor }) => {
      const options = about(pool, { ...filter, limit, cursor })
      return ask(
        staff ? api.GET('/api/v1/pools/{name}/proposals', options) : api.GET('/api/v1/invitations/{name}/proposals', options),
      )
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: !staff,
    gcTime: 0,
  })
}
