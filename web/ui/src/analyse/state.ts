import type { Schemas } from '../api/client'
import { functions, named, type Measure } from './measures'
import { grains, rangeOf, spanOf, type Grain } from './periods'
import { products, type Subject } from './subject'

export const charts = ['line', 'bars', 'table'] as const

/** All that Analyse shows. An empty text is a choice of none. */
export interface State {
  source: string
  measures: Measure[]
  by: string[]
  rule: string
  where: string
  having: string
  pool: string
  day: string
  range: string
  grain: Grain | ''
  compare: string
  /** 0 keeps every group. */
  top: number
  sort: string[]
  approximate: boolean
  /** With none, the one that fits the data. */
  chart: (typeof charts)[number] | ''
  /** The measure that the chart draws; by default the first. */
  plot: string
}

export type Change = (change: Partial<State>, how?: { typing?: boolean }) => void

export interface Props {
  state: State
  subject: Subject
  change: Change
}

const usualTop = 10
const mostRows = 10_000

function allNamed(asked: Schemas['Measure'][]): Measure[] {
  const measures: Measure[] = []
  for (const { name, of, per, p, where, ...measure } of asked) {
    const fn = functions.find((fn) => fn === measure.fn)
    if (fn)
      measures.push(
        named(
          { name, fn, of, per, p, where },
          measures.map((other) => other.name),
        ),
      )
  }
  return measures.length ? measures : [{ name: 'count', fn: 'count' }]
}

/** A link may be cut short or mistyped, and then lacks that measure. */
function measureIn(text: string): Schemas['Measure'] | [] {
  try {
    const measure = JSON.parse(text) as Schemas['Measure']
    return [measure.name, measure.of, measure.per, measure.where].every((part) => typeof (part ?? '') === 'string') ? measure : []
  } catch {
    return []
  }
}

export function fromAddress(address: URLSearchParams): State {
  const text = (name: string) => address.get(name) ?? ''
  return {
    source: text('source') || products,
    measures: allNamed(address.getAll('measure').flatMap(measureIn)),
    by: address.getAll('by'),
    rule: text('rule'),
    where: text('where'),
    having: text('having'),
    pool: text('pool'),
    day: text('day'),
    range: text('range') || '30d',
    grain: grains.find((grain) => grain === text('grain')) ?? '',
    compare: text('compare'),
    top: /^\d+$/.test(text('top')) ? Number(text('top')) : usualTop,
    sort: address.getAll('sort'),
    approximate: address.has('approximate'),
    chart: charts.find((chart) => chart === text('chart')) ?? '',
    plot: text('plot'),
  }
}

export function toAddress({ measures, top, approximate, ...rest }: State) {
  return {
    ...rest,
    measure: measures.map((measure) => JSON.stringify(measure)),
    top: top === usualTop ? '' : String(top),
    approximate: approximate ? 'yes' : '',
  }
}

/** Where a source starts: its rows by day, and by the top of the category tree. */
export function firstLook({ source, timed, tree }: Subject): State {
  const by = source?.kind === 'stream' ? [] : tree.slice(0, 1)
  return { ...fromAddress(new URLSearchParams()), source: source?.name ?? products, by, grain: timed ? 'day' : '' }
}

export const timeOf = (grain: Grain) => `time:${grain}`

export function toQuery(state: State, subject: Subject): Schemas['Query'] {
  const { source, measures, by, approximate } = state
  const span = subject.timed ? spanOf(state.range, subject.latest) : {}
  const time = subject.timed && state.grain ? [timeOf(state.grain)] : []
  const dimensions = [...time, ...by]
  const top = by.length ? state.top : 0
  const having = dimensions.length ? state.having : ''
  const columns = [...dimensions, ...measures.map((measure) => measure.name)]
  const sort = state.sort.filter((entry) => columns.includes(entry) || columns.includes(entry.slice(1)))
  const texts = {
    rule: state.rule,
    where: state.where,
    having,
    pool: state.pool,
    day: state.pool && state.day,
    compare: span.from && span.to && state.compare,
  }
  return {
    source,
    dimensions,
    measures,
    ...span,
    ...Object.fromEntries(Object.entries(texts).filter(([, text]) => text)),
    sort: sort.length || time.length || !by.length ? sort : [`-${measures[0]?.name}`],
    top,
    fill: time.length > 0 && (top > 0 || (!by.length && !having)),
    approximate,
    limit: mostRows,
  }
}

/** A view keeps its query for programs, and beside it what only this screen knows, such as a range that moves. */
export const toView = (state: State, subject: Subject) => ({
  query: toQuery(state, subject),
  display: { range: state.range, chart: state.chart, plot: state.plot, sort: state.sort },
})

export function fromView({ query, display = {} }: Pick<Schemas['ViewsView'], 'query' | 'display'>): State {
  const dimensions = query.dimensions ?? []
  const grain = grains.find((grain) => dimensions.includes(timeOf(grain)))
  const text = (value: unknown) => (typeof value === 'string' ? value : '')
  return {
    source: query.source || products,
    measures: allNamed(query.measures ?? []),
    by: dimensions.filter((name) => !grain || name !== timeOf(grain)),
    rule: text(query.rule),
    where: text(query.where),
    having: text(query.having),
    pool: text(query.pool),
    day: text(query.day),
    range: text(display.range) || rangeOf(query),
    grain: grain ?? '',
    compare: text(query.compare),
    top: query.top || (dimensions.length > (grain ? 1 : 0) ? 0 : usualTop),
    sort: Array.isArray(display.sort) ? display.sort.map(text) : (query.sort ?? []),
    approximate: !!query.approximate,
    chart: charts.find((chart) => chart === display.chart) ?? '',
    plot: text(display.plot),
  }
}
