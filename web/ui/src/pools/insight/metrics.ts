import { api, ask, type Schemas } from '../../api/client'
import { narrowed, test } from '../../rule/tree'
import { about } from '../pool'

type Source = Schemas['SourceInfo']
type Range = { from: string; to: string }

/** A pool's figure, and that of the rest of its categories. */
export type Pair = Record<'pool' | 'rest', number | null>

/** One figure of one source, over the period and by day. */
export interface Metric {
  id: string
  source: string
  kind: 'rows' | 'distinct' | 'sum'
  column?: Schemas['SourceColumn']
  /** The kind of event that it counts, where a source mixes several. */
  only?: string
  total: Pair
  days: Record<string, Pair>
}

const eventColumn = /^(event|action|behaviou?r)?_?(type|name|kind)?$|行为|事件/i
const buying = /buy|purchase|order|sale|paid|购买|订单|成交/i
const looking = /view|visit|traffic|impression|浏览|访问|曝光/i
const identifier = /(^|_)(id|no|number|code)$/i

/** The value that marks a purchase in a source that mixes kinds of event, and the rule that picks those rows. */
async function purchasesIn(source: Source, range: Range) {
  const column = source.columns?.find(({ name, type, lookup }) => type === 'string' && !lookup && eventColumn.test(name))
  if (!column) return undefined
  const body = { source: source.name, ...range, dimensions: [`${source.name}.${column.name}`], limit: 50 }
  const { rows } = await ask(api.POST('/api/v1/query', { body }))
  const only = rows?.flatMap(Object.values).find((value): value is string => typeof value === 'string' && buying.test(value))
  return only === undefined ? undefined : { only, where: await narrowed('', [test(column.name, '=', only)]) }
}

/** Measures a pool by a source's rows, its visitors and the sums of its numbers. */
export async function metricsOf(pool: string, source: Source, range: Range): Promise<Metric[]> {
  const own = (source.columns ?? []).filter(({ name, lookup }) => !lookup && name !== source.key)
  const purchases = await purchasesIn(source, range)
  const counts = [
    { kind: 'rows' } as const,
    ...own.filter(({ visitor }) => visitor).map((column) => ({ kind: 'distinct', column }) as const),
  ]
  const sums = own.filter(
    ({ name, type, visitor }) => ['int', 'decimal', 'float'].includes(type) && !visitor && !identifier.test(name),
  )
  const wanted: (Pick<Metric, 'kind' | 'column' | 'only'> & { where?: string })[] = [
    ...sums.slice(0, 6).map((column) => ({ kind: 'sum' as const, column, ...(column.type !== 'int' && purchases) })),
    ...counts,
    ...(purchases ? counts.map((count) => ({ ...count, ...purchases })) : []),
  ]
  const functions = { rows: 'count', distinct: 'count_distinct', sum: 'sum' }
  const measures = wanted.map(({ kind, column, where }, i) => ({ name: `m${i}`, fn: functions[kind], of: column?.name, where }))
  const body = { source: source.name, ...range, measures }
  const { total, days } = await ask(api.POST('/api/v1/pools/{name}/performance', { ...about(pool), body }))
  // A day whose rows have yet to arrive is not a day without sales.
  const arrived = (days ?? []).filter(({ day }) => !source.last || day <= source.last)
  return wanted.map(({ kind, column, only }, i) => {
    const pair = ({ pool, rest }: Schemas['Sides']) => ({ pool: Number(pool[`m${i}`] ?? 0), rest: Number(rest[`m${i}`] ?? 0) })
    const id = [source.name, kind, column?.name, only].filter(Boolean).join(':')
    return {
      id,
      source: source.name,
      kind,
      column,
      only,
      total: pair(total),
      days: Object.fromEntries(arrived.map((day) => [day.day, pair(day)])),
    }
  })
}

/**
 * The likeliest two figures for a conversion rate, by their names: purchases over views. Buyers over visitors would
 * flatter the larger side, of which each visitor sees more products.
 */
export function usualConversion(metrics: Metric[]): [of?: Metric, per?: Metric] {
  const rows = metrics.filter(({ kind }) => kind === 'rows')
  const bought = rows.find(({ only }) => only) ?? rows.find(({ source }) => buying.test(source))
  const views = metrics.find(({ kind, column }) => kind === 'sum' && looking.test(column?.name ?? ''))
  const events = rows.find(({ only, source }) => !only && (bought?.only ? source === bought.source : looking.test(source)))
  return [bought, views ?? events]
}

export function ratioOf(of: Pair | undefined, per: Pair | undefined): Pair {
  const side = (name: keyof Pair) => (per?.[name] ? (of?.[name] ?? 0) / per[name] : null)
  return { pool: side('pool'), rest: side('rest') }
}
