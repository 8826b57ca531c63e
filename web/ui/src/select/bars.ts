import { api, ask, queries } from '../api/client'
import { having, narrowed, test, valueOf, type Tree } from '../rule/tree'
import { bandsQuery, countBands, type Edge } from '../tags/bands'
import { isDated, isNumeric, type Tag } from '../tags/catalogue'

/** One value of a tag, or a band of them from `from` up to `to`. */
export interface Bar {
  value?: unknown
  band?: { from?: Edge; to?: Edge }
  selected: number
  whole: number
  /** The conditions that keep only its products. */
  narrowing: Tree[]
}

const mostBars = 6

/** How a selection is spread over a tag, beside the whole catalogue. */
export async function barsOf(rule: string, tag: Tag, day: string, signal: AbortSignal): Promise<{ total: number; bars: Bar[] }> {
  const groups = async (rule: string, limit: number) => {
    const body = { rule, dimensions: [tag.name], measures: [{ name: '_count', fn: 'count' }], sort: ['-_count'], limit }
    const { rows, total } = await ask(api.POST('/api/v1/query', { body, signal }))
    return { counts: new Map(rows?.map((row) => [row[tag.name], Number(row._count)])), total: Number(total._count) }
  }
  if (isNumeric(tag) || isDated(tag)) {
    const { edges, counts } = await queries.fetchQuery(bandsQuery(tag, day, [0.2, 0.4, 0.6, 0.8, 0.95]))
    const [selected, { count: total }] = await Promise.all([
      countBands(rule, tag, edges, signal),
      ask(api.POST('/api/v1/select', { body: { rule, limit: 0 }, signal })),
    ])
    const bars = edges.map((edge, i): Bar => {
      const [from, to] = [i > 0 || edges.length === 1 ? edge : undefined, edges[i + 1]]
      const narrowing = [
        ...(from === undefined ? [] : [test(tag.name, '>=', from)]),
        ...(to === undefined ? [] : [test(tag.name, '<', to)]),
      ]
      return { band: { from, to }, selected: selected[i] ?? 0, whole: counts[i] ?? 0, narrowing }
    })
    const lacking = total - selected.reduce((sum, count) => sum + count, 0)
    if (tag.missing > 0 && lacking > 0) bars.push({ selected: lacking, whole: tag.missing, narrowing: [having(tag, null)] })
    return { total, bars }
  }
  const { counts, total } = await groups(rule, mostBars)
  const values = [...counts.keys()].filter((value) => value != null).map(valueOf)
  const among: Tree = { ...test(tag.name, tag.type === 'list' ? 'has any' : 'in'), values }
  // A list's other items form groups too, and may be commoner.
  const whole = rule && values.length ? (await groups(await narrowed('', [among]), 1000)).counts : counts
  const bars = [...counts].map(([value, selected]) => ({
    value,
    selected,
    whole: value == null ? tag.missing : (whole.get(value) ?? selected),
    narrowing: [having(tag, value)],
  }))
  return { total, bars }
}
