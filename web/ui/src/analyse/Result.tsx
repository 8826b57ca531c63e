import { BarChartOutlined, LineChartOutlined, TableOutlined } from '@ant-design/icons'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { App, Segmented } from 'antd'
import { useMemo } from 'react'
import { Link } from 'react-router'
import { api, ask, type Schemas } from '../api/client'
import { useFormat } from '../kit/format'
import { Badge, Card } from '../kit/layout'
import { useSettled } from '../kit/settled'
import { Empty, Failure, Loading } from '../kit/states'
import { drilled } from './drill'
import { Drawing } from './Drawing'
import { Difference, Figures } from './Figures'
import { linesOf, type Cells, type Line } from './lines'
import type { Measure } from './measures'
import { useAnalyseMessages } from './messages'
import { Period } from './Period'
import { charts, toQuery, type Props, type State } from './state'
import type { Subject } from './subject'
import { useWords, type Words } from './words'

/** An answer with its own question, which stays on screen while the next is asked. */
export interface Shown {
  answer: Schemas['OlapAnswer']
  asked: Schemas['Query']
  subject: Subject
  lines: Line[]
  measures: Measure[]
  dimensions: string[]
  /** The dimension that is a period, if one is. */
  time?: string
  words: Words
}

export type Drill = (cells: Cells, dimensions: string[]) => void

const icons = { line: LineChartOutlined, bars: BarChartOutlined, table: TableOutlined }

export function Result(props: Props) {
  const { state, subject, change } = props
  const [t, format] = [useAnalyseMessages(), useFormat()]
  const { message } = App.useApp()
  const wanted = JSON.stringify(toQuery(state, subject))
  const settled = useSettled(wanted, 80)
  const query = useQuery({
    queryKey: ['analysis', settled],
    queryFn: async ({ signal }) => {
      const asked = JSON.parse(settled) as Omit<Schemas['Query'], 'measures'> & Pick<State, 'measures'>
      return { asked, answer: await ask(api.POST('/api/v1/query', { body: asked, signal })) }
    },
    placeholderData: keepPreviousData,
    refetchInterval: (query) => !query.state.error && subject.source?.kind === 'stream' && 10_000,
  })
  const data = query.data?.asked.source === state.source ? query.data : undefined
  const words = useWords(subject, data?.asked.measures ?? state.measures)
  const shown = useMemo((): Shown | undefined => {
    if (!data) return undefined
    const { answer, asked } = data
    const columns = answer.columns ?? []
    const dimensions = columns.slice(0, asked.dimensions?.length)
    const measures = asked.measures.map((measure, i) => ({ ...measure, name: columns[dimensions.length + i] ?? measure.name }))
    const time = dimensions.find((name) => name.startsWith('time:'))
    return { answer, asked, subject, lines: dimensions.length ? linesOf(answer) : [], measures, dimensions, time, words }
  }, [data, subject, words])

  const outdated = query.isPlaceholderData || wanted !== settled
  const drill: Drill = (cells, dimensions) => {
    if (!outdated) drilled(state, subject, cells, dimensions).then(change, (error: Error) => message.error(error.message))
  }
  const plotted = shown?.measures.find(({ name }) => name === state.plot) ?? shown?.measures[0]
  const kind =
    state.chart || (shown?.time && new Set(shown.lines.map(({ now }) => now[shown.time ?? ''])).size > 2 ? 'line' : 'bars')
  const options = charts.map((value) => {
    const Icon = icons[value]
    return { value, title: t.charts[value], label: <Icon aria-label={t.charts[value]} /> }
  })

  const body = () => {
    if (query.error) return <Failure error={query.error} retry={query.refetch} />
    if (!shown || !plotted) return <Loading rows={8} />
    const { answer, asked, lines, measures, dimensions } = shown
    const blank = (total: Cells) => Object.values(total).every((value) => !value)
    if (
      dimensions.length &&
      (lines.length === 0 ||
        (asked.fill &&
          blank(answer.total) &&
          blank(answer.previous?.total ?? {}) &&
          lines.every(({ now }) => measures.every(({ name }) => !now[name]))))
    )
      return (
        <Empty title={t.nothing}>
          {subject.source?.first ? t.nothingWithin(subject.source.first, subject.latest) : t.nothingAbout}
        </Empty>
      )
    return (
      <div className="stack" aria-busy={outdated}>
        <div className="totals" role="group" aria-label={t.totals}>
          {measures.map((measure) => (
            <button
              key={measure.name}
              className="plain"
              aria-pressed={measure === plotted}
              title={words.measure(measure)}
              onClick={() => change({ plot: measure.name })}
            >
              <span className="clip muted small">{words.measure(measure)}</span>
              <span className="row">
                <b className="figure">{words.figure(measure, answer.total[measure.name])}</b>
                {answer.previous && <Difference now={answer.total[measure.name]} before={answer.previous.total[measure.name]} />}
              </span>
              {answer.previous && (
                <span className="muted small">{t.was(words.figure(measure, answer.previous.total[measure.name]))}</span>
              )}
            </button>
          ))}
        </div>
        {kind !== 'table' && dimensions.length > 0 && <Drawing shown={shown} measure={plotted} kind={kind} drill={drill} />}
        <div className="row wrap small muted">
          <span className="grow">
            {asked.from && asked.to && `${asked.from} – ${asked.to}`}
            {answer.previous && ` · ${t.against(answer.previous.from, answer.previous.to)}`}
            {!subject.timed && t.asOf(answer.day)}
            {dimensions.length > 0 && ` · ${t.drillHint}`}
          </span>
          {answer.truncated && <Badge tone="warn">{t.truncated(format.count(answer.rows?.length ?? 0))}</Badge>}
          {answer.approximate && <Badge tone="warn">{t.estimated}</Badge>}
          {subject.source && (
            <Badge tone={answer.rollup ? 'good' : undefined}>{answer.rollup ? t.rollup(answer.rollup) : t.raw}</Badge>
          )}
          {asked.rule && !asked.pool && <Link to={`/?${new URLSearchParams({ rule: asked.rule })}`}>{t.toSelect}</Link>}
        </div>
      </div>
    )
  }
  return (
    <div className="stack" style={{ minWidth: 0, gap: 14 }}>
      <Card>
        <div className="stack">
          <div className="row wrap">
            {subject.timed && <Period {...props} />}
            <span className="grow" />
            <Segmented aria-label={t.chart} value={kind} options={options} onChange={(chart) => change({ chart })} />
          </div>
          {body()}
        </div>
      </Card>
      {!query.error && shown && shown.lines.length > 0 && (
        <div aria-busy={outdated}>
          <Card flush>
            <Figures shown={shown} drill={drill} sort={(sort) => change({ sort })} />
          </Card>
        </div>
      )}
    </div>
  )
}
