import { queryOptions } from '@tanstack/react-query'
import { api, ask } from '../api/client'
import { narrowed, test } from '../rule/tree'
import { isNumeric, type Tag } from './catalogue'

export type Edge = number | string

/** Round numbers near the given ones, ascending, each once and above the least. */
export function roundEdges(near: number[], least: number, whole: boolean): number[] {
  const rounded = near.map((edge) => Number(edge.toPrecision(2))).map((edge) => (whole ? Math.ceil(edge) : edge))
  return [least, ...[...new Set(rounded)].filter((edge) => edge > least).sort((a, b) => a - b)]
}

/** How many of a rule's products lie from each edge up to the next. One funnel counts them all. */
export async function countBands(rule: string, tag: Tag, edges: Edge[], signal?: AbortSignal): Promise<number[]> {
  if (edges.length === 0) return []
  const steps = edges.map((edge, i) => (i ? test(tag.name, '>=', edge) : { ...test(tag.name, 'is missing'), not: true }))
  const { funnel } = await ask(
    api.POST('/api/v1/select', { body: { rule: await narrowed(rule, steps), limit: 0, funnel: true }, signal }),
  )
  const atLeast = (funnel ?? []).slice(-edges.length).map((step) => step.count)
  return atLeast.map((count, i) => count - (atLeast[i + 1] ?? 0))
}

/** A number's values at some shares of the catalogue, or none if no product has it. */
export async function percentiles(tag: Tag, shares: number[]): Promise<number[]> {
  const measures = shares.map((p, i) => ({ name: `_${i}`, fn: 'percentile', of: tag.name, p }))
  const { total } = await ask(api.POST('/api/v1/query', { body: { measures, limit: 0 } }))
  return total._0 == null ? [] : measures.map(({ name }) => Number(total[name]))
}

async function findEdges(tag: Tag, shares: number[]): Promise<Edge[]> {
  if (!isNumeric(tag)) {
    const { histogram } = await ask(api.GET('/api/v1/tags/{name}', { params: { path: { name: tag.name } } }))
    return [...new Set(histogram?.filter((_, i) => i % 3 === 0).map((bucket) => String(bucket.from).slice(0, 10)))]
  }
  const [least, ...near] = await percentiles(tag, [0, ...shares])
  return least === undefined ? [] : roundEdges(near, least, tag.type === 'int')
}

/** The catalogue, in bands of a tag that begin near these shares of its values. Even widths would put most of a shop's prices in one. */
export const bandsQuery = (tag: Tag, day: string, shares: number[]) =>
  queryOptions({
    queryKey: ['bands', tag.name, day, shares],
    staleTime: tag.live ? 10_000 : 300_000,
    queryFn: async () => {
      const edges = await findEdges(tag, shares)
      return { edges, counts: await countBands('', tag, edges) }
    },
  })
