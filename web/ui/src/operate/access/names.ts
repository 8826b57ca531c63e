import { useQuery } from '@tanstack/react-query'
import { api, ask } from '../../api/client'
import { useCan } from '../../app/session'

/** From `viewer` on, each may do all that those before it may. */
export const roles = ['merchant', 'viewer', 'operator', 'approver', 'admin'] as const

export const useTeams = () =>
  useQuery({ queryKey: ['teams'], enabled: useCan('pools:read'), queryFn: () => ask(api.GET('/api/v1/teams')) })

export const useTeamNames = () => useTeams().data?.teams.map((team) => team.name) ?? []

export function usePoolNames() {
  const enabled = useCan('pools:read')
  const { data } = useQuery({ queryKey: ['pools', 'names'], enabled, queryFn: () => ask(api.GET('/api/v1/pools')) })
  return data?.pools.map((pool) => pool.name) ?? []
}
