import { useQuery } from '@tanstack/react-query'
import { Drawer } from 'antd'
import { useMemo, type ReactNode } from 'react'
import { Link } from 'react-router'
import { api, ask, type Schemas } from '../api/client'
import { Chart } from '../kit/Chart'
import { useFormat } from '../kit/format'
import { Card } from '../kit/layout'
import { Listing, Meter } from '../kit/Listing'
import { Loaded } from '../kit/states'
import { print, test } from '../rule/tree'
import { labelOf, useCatalogue, type Tag } from '../tags/catalogue'
import { useOperateMessages } from './messages'
import { Facts } from './pieces'

/** One tag: how full it is, what it holds and which pools rest on it. */
export function TagDrawer({ tag, pools, onClose }: { tag: Tag; pools?: ReactNode[]; onClose: () => void }) {
  const [t, format] = [useOperateMessages().tags, useFormat()]
  const { day, products } = useCatalogue()
  const query = useQuery({
    queryKey: ['tags', 'detail', day, tag.name],
    queryFn: async () => {
      const [detail, lacking] = await Promise.all([
        ask(api.GET('/api/v1/tags/{name}', { params: { path: { name: tag.name } } })),
        print(test(tag.name, 'is missing')),
      ])
      return { ...detail, lacking: lacking.text }
    },
  })
  return (
    <Drawer open title={labelOf(tag)} size={560} onClose={onClose}>
      <div className="stack" style={{ gap: 18 }}>
        <p className="muted">
          <code>{tag.name}</code> {[tag.unit, tag.description, !tag.searchable && t.unsearched].filter(Boolean).join(' · ')}
        </p>
        <Loaded query={query}>
          {({ missing, distinct, min, max, histogram, top, lacking }) => (
            <>
              <Facts
                of={[
                  [t.filled, format.percent(1 - missing / products)],
                  [t.distinct, format.count(distinct)],
                  min != null && [t.least, format.value(min, tag.type)],
                  max != null && [t.greatest, format.value(max, tag.type)],
                ]}
              />
              {missing > 0 && <Link to={`/?${new URLSearchParams({ rule: lacking })}`}>{t.lacking(format.count(missing))}</Link>}
              {pools && (
                <div>
                  <h3>{t.usedBy}</h3>
                  <div className="row wrap">{pools.length ? pools : <span className="muted">{t.noPools}</span>}</div>
                </div>
              )}
              {histogram && histogram.length > 1 && <Histogram tag={tag} buckets={histogram} />}
              <Card title={t.commonest} flush>
                <Listing
                  label={t.commonest}
                  rows={top ?? []}
                  step={10}
                  columns={[
                    { title: t.value, kind: 'text', cell: (row) => format.value(row.value, tag.type) },
                    {
                      title: t.products,
                      kind: 'figure',
                      cell: (row) => (
                        <>
                          {format.count(row.count)} <Meter share={row.count / (top?.[0]?.count ?? 1)} />
                        </>
                      ),
                    },
                  ]}
                />
              </Card>
            </>
          )}
        </Loaded>
      </div>
    </Drawer>
  )
}

function Histogram({ tag, buckets }: { tag: Tag; buckets: Schemas['Bucket'][] }) {
  const [t, format] = [useOperateMessages().tags, useFormat()]
  const option = useMemo(
    () => ({
      grid: { top: 8 },
      tooltip: { trigger: 'axis', valueFormatter: format.count },
      xAxis: {
        type: 'category',
        data: buckets.map(({ from }) => (typeof from === 'number' ? format.number(from) : format.value(from, tag.type))),
      },
      yAxis: { type: 'value', splitNumber: 3, axisLabel: { formatter: format.compact } },
      series: [{ type: 'bar', name: t.products, barCategoryGap: '12%', data: buckets.map((bucket) => bucket.count) }],
    }),
    [buckets, format, t, tag.type],
  )
  return <Chart label={t.spread} option={option} height={160} />
}
