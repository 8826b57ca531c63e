import { LineChartOutlined } from '@ant-design/icons'
import { useQueries, useQuery } from '@tanstack/react-query'
import { Select, Table } from 'antd'
import { api, ask } from '../../api/client'
import { useAddress } from '../../kit/address'
import { Chart } from '../../kit/Chart'
import { useFormat } from '../../kit/format'
import { Card } from '../../kit/layout'
import { Empty, Failure, Loading } from '../../kit/states'
import { useColours } from '../../kit/theme'
import { Period, usePeriod } from '../members/Period'
import { Notice } from '../Notice'
import type { Pool } from '../pool'
import { useInsightMessages } from './messages'
import { metricsOf, ratioOf, usualConversion, type Metric, type Pair } from './metrics'

/** A tile and its chart. */
interface Shown extends Pick<Metric, 'id' | 'total' | 'days'> {
  label: string
  rate?: boolean
  /** Whether both sides add up to a whole. Rates do not, and nor do visitors, who may be on both. */
  additive?: boolean
}

/** How each day's members did that day, beside the other products of their categories. */
export function Performance({ pool }: { pool: Pool }) {
  const t = useInsightMessages().performance
  const format = useFormat()
  const [address, change] = useAddress()
  const { range } = usePeriod()
  const list = useQuery({ queryKey: ['pools', 'sources'], queryFn: () => ask(api.GET('/api/v1/sources')) })
  const sources = (list.data?.sources ?? []).filter(({ kind, key, time }) => kind !== 'table' && key && time)
  const answers = useQueries({
    queries: sources.map((source) => ({
      queryKey: ['pools', 'performance', pool.name, pool.published?.at, source, range],
      queryFn: () => metricsOf(pool.name, source, range),
      staleTime: 60_000,
    })),
  })
  if (list.error) return <Failure error={list.error} retry={list.refetch} />
  if (list.data && sources.length === 0) {
    return (
      <Card>
        <Empty icon={<LineChartOutlined />} title={t.noSources}>
          {t.noSourcesAbout}
        </Empty>
      </Card>
    )
  }

  // A source with nothing for these categories, such as a stream of meters, has nothing to say of the pool.
  const bearing = answers.filter(({ data }) => data?.some(({ total }) => total.pool || total.rest))
  const metrics = (bearing.length ? bearing : answers).flatMap(({ data }) => data ?? [])
  const labelOf = ({ source, kind, column, only }: Metric) =>
    `${source} · ${t.kinds[kind](column?.label ?? column?.name ?? '')}${only ? ` (${only})` : ''}`
  const [of, per] = usualConversion(metrics).map(
    (usual, i) => metrics.find(({ id }) => id === address.get(i ? 'per' : 'of')) ?? usual,
  )
  const tiles: Shown[] = metrics.map((metric) => ({ ...metric, label: labelOf(metric), additive: metric.kind !== 'distinct' }))
  if (of && per) {
    const days = Object.fromEntries(Object.keys(per.days).map((day) => [day, ratioOf(of.days[day], per.days[day])]))
    tiles.unshift({ id: 'conversion', label: t.conversion, rate: true, total: ratioOf(of.total, per.total), days })
  }
  const shown = tiles.find(({ id }) => id === address.get('show')) ?? tiles[0]
  const write = ({ rate }: Shown, value: number | null) =>
    value === null ? '—' : rate ? format.rate(value) : format.number(value)
  const shareOf = ({ pool, rest }: Pair) => (pool || rest ? format.percent((pool ?? 0) / ((pool ?? 0) + (rest ?? 0))) : '—')
  const picker = (name: 'of' | 'per', metric?: Metric) => (
    <Select
      aria-label={t[name]}
      placeholder={t[name]}
      popupMatchSelectWidth={false}
      virtual={false}
      value={metric?.id}
      options={metrics.map((metric) => ({ value: metric.id, label: labelOf(metric) }))}
      onChange={(id) => change({ [name]: id, show: undefined })}
    />
  )
  return (
    <>
      <div className="row wrap">
        <Period />
        <span className="pool-hint grow">{t.about}</span>
        <span className="muted">{t.conversion} =</span>
        {picker('of', of)} ÷ {picker('per', per)}
      </div>
      {answers.map(({ error }, i) => error && <Notice key={i} tone="bad">{`${sources[i]?.name}: ${error.message}`}</Notice>)}
      {!list.data || answers.some(({ isPending }) => isPending) ? (
        <Loading />
      ) : (
        shown && (
          <>
            <div className="pool-tiles">
              {tiles.map((tile) => (
                <button
                  key={tile.id}
                  className="plain pool-figure pool-tile"
                  aria-pressed={tile === shown}
                  onClick={() => change({ show: tile.id })}
                >
                  <span className="muted small clip">{tile.label}</span>
                  <b className="figure clip">{write(tile, tile.total.pool)}</b>
                  <span className="muted small">
                    {!tile.additive ? t.restHas(write(tile, tile.total.rest)) : t.shareOf(shareOf(tile.total))}
                  </span>
                </button>
              ))}
            </div>
            <div className="pool-halves pool-performance">
              <Card title={shown.label}>
                <Days shown={shown} write={(value) => write(shown, value)} />
              </Card>
              <Card flush title={t.byDay}>
                <Table
                  className="pool-table figure"
                  rowKey="day"
                  dataSource={Object.entries(shown.days)
                    .map(([day, pair]) => ({ day, ...pair }))
                    .toReversed()}
                  locale={{ emptyText: t.noDays }}
                  pagination={{ pageSize: 7, hideOnSinglePage: true, showSizeChanger: false, simple: { readOnly: true } }}
                  columns={[
                    { title: t.day, dataIndex: 'day' },
                    { title: t.pool, align: 'right', render: (_, day) => write(shown, day.pool) },
                    { title: t.rest, align: 'right', render: (_, day) => write(shown, day.rest) },
                    { title: t.share, align: 'right', hidden: !shown.additive, render: (_, day) => shareOf(day) },
                  ]}
                />
              </Card>
            </div>
          </>
        )
      )}
    </>
  )
}

function Days({ shown, write }: { shown: Shown; write: (value: number | null) => string }) {
  const t = useInsightMessages().performance
  const format = useFormat()
  const colours = useColours()
  const days = Object.values(shown.days)
  const line = { type: 'line', symbolSize: 6 }
  const option = {
    legend: {},
    tooltip: { trigger: 'axis', valueFormatter: (value?: number) => write(value ?? null) },
    xAxis: { type: 'category', data: Object.keys(shown.days) },
    yAxis: { type: 'value', axisLabel: { formatter: shown.rate ? format.rate : format.compact } },
    series: [
      { ...line, name: t.pool, data: days.map((day) => day.pool) },
      { ...line, name: t.rest, color: colours.muted, lineStyle: { type: 'dashed' }, data: days.map((day) => day.rest) },
    ],
  }
  return <Chart label={shown.label} height={340} option={option} />
}
