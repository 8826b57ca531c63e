import { useQuery } from '@tanstack/react-query'
import { api, ask, type Schemas } from '../api/client'
import { useFormat } from '../kit/format'
import { Badge, Card } from '../kit/layout'
import { Listing } from '../kit/Listing'
import { Loaded } from '../kit/states'
import { useOperateMessages } from './messages'
import { Facts, Notice, Trouble } from './pieces'
import { useUnits } from './units'

type Cluster = Schemas['ClusterHealth']

const tones = { fine: 'good', down: 'bad', avoided: 'bad', lacking: 'warn', behind: 'warn' } as const

/** Each ClickHouse cluster, and each of its servers. */
export function Clusters() {
  const [t, format] = [useOperateMessages().clusters, useFormat()]
  const query = useQuery({ queryKey: ['clusters'], queryFn: () => ask(api.GET('/api/v1/clusters')), refetchInterval: 5000 })
  return (
    <Loaded query={query}>
      {({ clusters, unserved }) => (
        <>
          <Notice tone="warn" title={t.unserved} lines={unserved ? [t.sinceStart(format.count(unserved))] : []} />
          {clusters?.map((cluster) => (
            <One
              key={cluster.name}
              title={clusters.length > 1 ? `ClickHouse · ${cluster.name}` : 'ClickHouse'}
              cluster={cluster}
            />
          ))}
        </>
      )}
    </Loaded>
  )
}

function One({ title, cluster }: { title: string; cluster: Cluster }) {
  const [t, format, units] = [useOperateMessages().clusters, useFormat(), useUnits()]
  const badge = (state: keyof typeof tones) => <Badge tone={tones[state]}>{t.states[state]}</Badge>
  const state = !cluster.up ? 'down' : cluster.breaker_open ? 'avoided' : cluster.problem ? 'lacking' : 'fine'
  return (
    <Card title={title} actions={badge(state)} flush>
      <div className="card-body stack">
        {state === 'avoided' && <p>{t.avoidedMeans}</p>}
        {cluster.problem && <p className="muted">{cluster.problem}</p>}
        <Facts
          of={[
            [t.reads, format.count(cluster.reads)],
            [t.failovers, <Trouble count={cluster.failovers} />],
          ]}
        />
      </div>
      <Listing
        label={title}
        rows={cluster.nodes ?? []}
        columns={[
          {
            title: t.server,
            kind: 'text',
            cell: ({ address, problem }) => (
              <>
                <b>{address}</b>
                {problem && <div className="muted small">{problem}</div>}
              </>
            ),
          },
          { title: t.state, cell: ({ up, whole }) => badge(!up ? 'down' : cluster.whole && !whole ? 'behind' : 'fine') },
          { title: t.shard, kind: 'figure', cell: (node) => node.shard },
          { title: t.replica, kind: 'figure', cell: (node) => node.replica },
          { title: t.rows, kind: 'figure', cell: (node) => (node.up && node.present ? format.count(node.rows) : '—') },
          { title: t.running, kind: 'figure', cell: (node) => (node.up ? format.count(node.running) : '—') },
          { title: t.latency, kind: 'figure', cell: (node) => (node.up ? units.duration(node.latency_ms / 1000) : '—') },
        ]}
      />
    </Card>
  )
}
