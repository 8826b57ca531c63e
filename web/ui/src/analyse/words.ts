import { useMemo } from 'react'
import { useFormat } from '../kit/format'
import { isUnnamed, percentOf, type Measure } from './measures'
import { useAnalyseMessages } from './messages'
import { grains, periodName } from './periods'
import { timeOf } from './state'
import type { Subject } from './subject'

export type Words = ReturnType<typeof useWords>

/** How a question's dimensions, measures and their values read. */
export function useWords(subject: Subject, measures: Measure[]) {
  const [t, format] = [useAnalyseMessages(), useFormat()]
  return useMemo(() => {
    const rows = subject.source ? t.rows : t.products
    const grainOf = (dimension: string) => grains.find((grain) => timeOf(grain) === dimension)
    const sides = (ratio: Measure) =>
      [ratio.of, ratio.per].map((name) => measures.find((one) => one.name === name && one.fn !== 'ratio'))
    const measure = (one: Measure): string => {
      if (!isUnnamed(one)) return one.name
      if (one.fn === 'ratio')
        return sides(one)
          .map((side) => (side ? measure(side) : '?'))
          .join(' ÷ ')
      const name = one.of ? t.measures.names[one.fn](subject.label(one.of), percentOf(one)) : rows
      return one.where ? `${name} (${one.where})` : name
    }
    /** A part over its whole, such as buyers over visitors, reads as a percentage. */
    const isShare = (one: Measure) => {
      const [part, whole] = one.fn === 'ratio' ? sides(one) : []
      return (
        !!part?.where && part.fn === whole?.fn && part.of === whole.of && ['count', 'count_distinct', 'sum'].includes(part.fn)
      )
    }
    return {
      rows,
      measure,
      isShare,
      dimension(name: string) {
        const grain = grainOf(name)
        return grain ? t.grains[grain] : subject.label(name)
      },
      value(dimension: string, value: unknown) {
        const grain = grainOf(dimension)
        if (value == null) return value === null ? t.missing : t.other
        return grain ? periodName(grain, String(value)) : format.value(value, subject.find(dimension)?.type)
      },
      figure(one: Measure, value: unknown) {
        const type = subject.find(one.of ?? '')?.type
        if (typeof value !== 'number') return format.value(value, type)
        if (isShare(one)) return format.percent(value)
        return ['sum', 'min', 'max'].includes(one.fn) ? format.value(value, type) : format.number(value)
      },
    }
  }, [subject, measures, t, format])
}
