import { useQuery } from '@tanstack/react-query'
import { api, ask } from '../api/client'
import { Badge, Card } from '../kit/layout'
import { Listing } from '../kit/Listing'
import { Failure } from '../kit/states'
import { useOperateMessages } from './messages'
import { When } from './pieces'
import { useUnits } from './units'

const tones = { serving: 'good', draining: 'warn', silent: 'bad' } as const

/** The servers that share one PostgreSQL. With SQLite there is only this one, and nothing to show. */
export function Servers() {
  const [t, units] = [useOperateMessages().servers, useUnits()]
  const query = useQuery({ queryKey: ['servers'], queryFn: () => ask(api.GET('/api/v1/servers')), refetchInterval: 5000 })
  if (query.error)
    return (
      <Card title={t.title}>
        <Failure error={query.error} retry={query.refetch} />
      </Card>
    )
  if (!query.data?.servers?.length) return null
  return (
    <Card title={t.title} flush>
      <Listing
        label={t.title}
        rows={query.data.servers}
        columns={[
          {
            title: t.server,
            kind: 'text',
            cell: ({ name, leader, self, differs }) => (
              <>
                <b>{name}</b> {leader && <Badge tone="accent">{t.leader}</Badge>} {self && <Badge>{t.self}</Badge>}
                {!!differs?.length && <div className="warn small">{t.differs(differs.join(', '))}</div>}
              </>
            ),
          },
          { title: t.state, cell: ({ state }) => <Badge tone={tones[state]}>{t.states[state]}</Badge> },
          { title: t.version, cell: (server) => server.version },
          { title: t.started, kind: 'figure', cell: (server) => <When time={server.started} /> },
          { title: t.skew, kind: 'figure', cell: (server) => units.duration(Math.abs(server.clock_skew_seconds)) },
        ]}
      />
    </Card>
  )
}
