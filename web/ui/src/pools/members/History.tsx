import { CalendarOutlined } from '@ant-design/icons'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Table } from 'antd'
import { useMemo } from 'react'
import { api, ask, type Schemas } from '../../api/client'
import { useAddress } from '../../kit/address'
import { Chart } from '../../kit/Chart'
import { useFormat } from '../../kit/format'
import { Badge, Card } from '../../kit/layout'
import { Empty, Loaded } from '../../kit/states'
import { useColours } from '../../kit/theme'
import { Turnover } from '../figures'
import { about, useDays, type Pool } from '../pool'
import { useReviewMessages } from '../review/messages'
import { DayPicker } from './DayPicker'
import { useMemberMessages } from './messages'
import { Moves } from './Moves'
import { Period, usePeriod } from './Period'

type Point = Schemas['SnapshotPoint']

export function History({ pool }: { pool: Pool }) {
  const t = useMemberMessages()
  const words = useReviewMessages()
  const format = useFormat()
  const [address, change] = useAddress()
  const { range } = usePeriod()
  const kept = useDays(pool)
  const query = useQuery({
    queryKey: ['pools', 'history', pool.name, range, pool.published?.at],
    enabled: Boolean(kept.data?.length),
    queryFn: async () => (await ask(api.GET('/api/v1/pools/{name}/history', about(pool.name, range)))).days,
    placeholderData: keepPreviousData,
  })
  const days = kept.data?.map(({ day }) => day) ?? []
  const to = address.get('to') ?? days[0] ?? ''
  const from = address.get('from') ?? days.find((day) => day < to)
  const choose = (to: string) => change({ to, from: undefined })
  if (days.length === 0) {
    return (
      <Card>
        <Loaded query={kept}>
          {() => (
            <Empty icon={<CalendarOutlined />} title={t.history.none}>
              {t.history.noneAbout}
            </Empty>
          )}
        </Loaded>
      </Card>
    )
  }
  const pickers = days.length > 1 && (
    <>
      <DayPicker past pool={pool} label={t.history.from} day={from ?? ''} onChange={(from) => change({ from, to })} />
      <span aria-hidden>→</span>
      <DayPicker past pool={pool} label={t.history.to} day={to} onChange={(to) => change({ from, to })} />
    </>
  )
  return (
    <>
      <Card title={t.history.chart} actions={<Period />}>
        <Loaded query={query}>
          {(points) =>
            points.length ? <Sizes points={points} first={days.at(-1)} onDay={choose} /> : <Empty title={t.history.notInPeriod} />
          }
        </Loaded>
      </Card>
      <div className="pool-master">
        <Card flush title={t.history.days}>
          {!!query.data?.length && (
            <Table
              className="pool-table"
              rowKey="day"
              dataSource={query.data.toReversed()}
              pagination={{ pageSize: 14, hideOnSinglePage: true, showSizeChanger: false, simple: { readOnly: true } }}
              rowClassName={({ day }) => (day === to ? 'chosen' : '')}
              onRow={({ day }) => ({ onClick: () => choose(day) })}
              columns={[
                {
                  title: t.day,
                  render: (_, { day, version, held }) => (
                    <span className="row wrap" title={held}>
                      <button className="plain figure" aria-pressed={day === to}>
                        {day}
                      </button>
                      <span className="muted small">v{version}</span>
                      {held && <Badge tone="warn">{t.history.held}</Badge>}
                    </span>
                  ),
                },
                {
                  title: words.members,
                  align: 'right',
                  render: (_, { count }) => <span className="figure">{format.count(count)}</span>,
                },
                { title: t.history.change, align: 'right', render: (_, point) => <Turnover {...point} /> },
              ]}
            />
          )}
        </Card>
        <Card flush title={t.history.moves} actions={pickers}>
          {from ? <Moves pool={pool} from={from} to={to} /> : <Empty title={t.history.firstDay}>{t.history.firstDayAbout}</Empty>}
        </Card>
      </div>
    </>
  )
}

function Sizes({ points, first, onDay }: { points: Point[]; first?: string; onDay: (day: string) => void }) {
  const t = useMemberMessages()
  const { members } = useReviewMessages()
  const format = useFormat()
  const colours = useColours()
  const option = useMemo(() => {
    const bars = { type: 'bar', stack: 'moves', barMaxWidth: 18, xAxisIndex: 1, yAxisIndex: 1 }
    const days = { type: 'category', data: points.map(({ day }) => day) }
    const counts = { type: 'value', minInterval: 1, splitNumber: 2, axisLabel: { formatter: format.compact } }
    return {
      legend: {},
      tooltip: { trigger: 'axis', valueFormatter: (count?: number) => (count == null ? '—' : format.count(Math.abs(count))) },
      axisPointer: { link: [{ xAxisIndex: 'all' }] },
      grid: [
        { left: 48, top: 30, height: 90, outerBoundsMode: 'none' },
        { left: 48, top: 142, bottom: 24, outerBoundsMode: 'none' },
      ],
      xAxis: [
        { ...days, show: false },
        { ...days, gridIndex: 1 },
      ],
      yAxis: [counts, { ...counts, gridIndex: 1 }],
      series: [
        { name: members, type: 'line', symbolSize: 6, data: points.map(({ count }) => count) },
        // On its first day every member joins, which would dwarf the other days.
        { ...bars, name: t.joined, color: colours.good, data: points.map(({ day, joined }) => (day === first ? null : joined)) },
        { ...bars, name: t.left, color: colours.bad, data: points.map(({ day, left }) => (day === first ? null : -left)) },
      ],
    }
  }, [points, first, t, members, format, colours])
  return <Chart label={t.history.chart} height={230} option={option} onClick={({ name }) => onDay(name)} />
}
