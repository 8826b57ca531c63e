import { useQuery } from '@tanstack/react-query'
import { api, ask } from '../api/client'
import { useFormat } from '../kit/format'
import { Badge, Card } from '../kit/layout'
import { Listing, Meter } from '../kit/Listing'
import { Loaded } from '../kit/states'
import { useCatalogueQuery } from '../tags/catalogue'
import { useOperateMessages } from './messages'
import { Notice } from './pieces'
import { useUnits } from './units'

export function Rollups() {
  const [t, format, units] = [useOperateMessages().rollups, useFormat(), useUnits()]
  const built = !!useCatalogueQuery().data
  const query = useQuery({
    queryKey: ['rollups'],
    enabled: built,
    queryFn: () => ask(api.GET('/api/v1/rollups')),
    refetchInterval: (query) => query.state.data?.settled === false && 3000,
  })
  if (!built) return null
  return (
    <>
      <Notice tone="warn" title={t.problems} lines={query.data?.problems} />
      <Card title={t.title} actions={query.data?.settled === false && <Badge tone="accent">{t.refreshing}</Badge>} flush>
        <Loaded query={query}>
          {({ rollups }) => (
            <Listing
              label={t.title}
              rows={rollups ?? []}
              empty={<p className="card-body muted">{t.none}</p>}
              columns={[
                { title: t.source, cell: (rollup) => <b>{rollup.source}</b> },
                { title: t.by, kind: 'text', cell: (rollup) => rollup.dimensions?.join(', ') || '—' },
                {
                  title: t.ready,
                  kind: 'figure',
                  cell: ({ ready, days }) => (
                    <>
                      {format.count(ready)} / {format.count(days)} <Meter share={ready / (days || 1)} />
                    </>
                  ),
                },
                { title: t.cells, kind: 'figure', cell: (rollup) => format.count(rollup.cells) },
                { title: t.size, kind: 'figure', cell: (rollup) => units.bytes(rollup.bytes) },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </>
  )
}
