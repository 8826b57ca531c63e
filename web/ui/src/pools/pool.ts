import { useQuery } from '@tanstack/react-query'
import { api, ask, queries, type Schemas } from '../api/client'
import { useMe } from '../app/session'

export type Pool = Schemas['Pool']

export const pathOf = (name: string, tab?: string) => `/pools/${encodeURIComponent(name)}${tab ? `/${tab}` : ''}`

/** The parameters of a call about one pool. */
export const about = <const Query = never>(name: string, query?: Query) => ({
  params: { path: { name }, query: query as Query },
  querySerializer: commaLists,
})

export const commaLists = { array: { style: 'form', explode: false } } as const

/** Reads again all that is on screen. Every query of these screens has a key that begins with 'pools'. */
export const refresh = () => queries.invalidateQueries({ queryKey: ['pools'] })

export const poolKey = (name: string) => ['pools', 'one', name]

/** A pool, kept current, since others edit and approve it. */
export function usePool(name: string) {
  return useQuery({
    queryKey: poolKey(name),
    queryFn: () => ask(api.GET('/api/v1/pools/{name}', about(name))),
    staleTime: 0,
    refetchInterval: (query) => query.state.data !== undefined && 4000,
  })
}

export function usePools() {
  return useQuery({
    queryKey: ['pools', 'overview'],
    queryFn: async () => (await ask(api.GET('/api/v1/pools', { params: { query: { overview: true } } }))).pools,
    refetchInterval: 15_000,
  })
}

export function useApprovals() {
  return useQuery({
    queryKey: ['pools', 'approvals'],
    queryFn: async () => (await ask(api.GET('/api/v1/approvals'))).approvals,
    refetchInterval: 15_000,
  })
}

/** The latest snapshot of each day, newest first. */
export function useDays(pool: Pool) {
  return useQuery({
    queryKey: ['pools', 'days', pool.name, pool.published?.day, pool.published?.at],
    queryFn: async () => {
      const { snapshots } = await ask(api.GET('/api/v1/pools/{name}/snapshots', about(pool.name, { limit: 1000 })))
      return snapshots.filter((snapshot, i) => snapshot.day !== snapshots[i - 1]?.day)
    },
  })
}

/** Whether the user's role and teams let them change this pool. */
export function useMayEdit({ team }: Pick<Pool, 'team'>) {
  const me = useMe()
  return me.can.includes('pools:edit') && (!team || me.role === 'admin' || Boolean(me.teams?.includes(team)))
}

/** The day that is some days before another. */
export const daysBefore = (day: string, days: number) => new Date(Date.parse(day) - days * 86_400_000).toISOString().slice(0, 10)
