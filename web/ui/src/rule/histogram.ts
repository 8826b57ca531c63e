import { queryOptions } from '@tanstack/react-query'
import { countBands, percentiles } from '../tags/bands'
import type { Tag } from '../tags/catalogue'

/** About twenty round steps that cover a range. */
export function evenEdges(low: number, high: number, whole: boolean): number[] {
  const rough = Math.max((high - low) / 20, whole ? 1 : 0) || 1
  const power = 10 ** Math.floor(Math.log10(rough))
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10)
  const first = Math.floor(low / step)
  return Array.from({ length: Math.floor(high / step) - first + 2 }, (_, i) => Number(((first + i) * step).toPrecision(12)))
}

/** A number's spread, with one more edge than counts. The outer bars take in the outliers, which would flatten the rest. */
export const histogramQuery = (tag: Tag, day: string) =>
  queryOptions({
    queryKey: ['histogram', tag.name, day],
    staleTime: tag.live ? 10_000 : 300_000,
    queryFn: async () => {
      const [low, high] = await percentiles(tag, [0.01, 0.99])
      const edges = low === undefined || high === undefined ? [] : evenEdges(low, high, tag.type === 'int')
      return { edges, counts: await countBands('', tag, edges.slice(0, -1)) }
    },
  })
