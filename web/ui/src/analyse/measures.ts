import type { Schemas } from '../api/client'

export const functions = ['count', 'count_distinct', 'sum', 'avg', 'min', 'max', 'percentile', 'ratio'] as const
export type Fn = (typeof functions)[number]

export interface Measure extends Omit<Schemas['Measure'], 'fn'> {
  name: string
  fn: Fn
}

type Unnamed = Omit<Measure, 'name'>

const numeric = (type: string) => type === 'int' || type === 'decimal' || type === 'float'

/** Whether a function can measure a field of a type. */
export const fits = (fn: Fn, type: string) =>
  fn === 'count' || fn === 'count_distinct' ? true : fn === 'min' || fn === 'max' ? type !== 'list' : numeric(type)

export const percentOf = (measure: Unnamed) => Number(((measure.p ?? 0.5) * 100).toFixed(6))

function usualName(measure: Unnamed) {
  if (!measure.of || measure.fn === 'ratio') return measure.fn
  return `${measure.fn === 'percentile' ? `p${percentOf(measure)}` : measure.fn}_${measure.of}`
}

/** Whether nobody chose its name, which then follows what it measures. */
export function isUnnamed(measure: Measure) {
  const usual = usualName(measure)
  return measure.name.startsWith(usual) && /^(_\d+)?$/.test(measure.name.slice(usual.length))
}

/** The measure, under the name that it asks for or else its usual one, made to differ from those taken. */
export function named(measure: Unnamed & { name?: string }, taken: string[]): Measure {
  const base = measure.name?.trim() || usualName(measure)
  let name = base
  for (let n = 2; taken.some((other) => other.toLowerCase() === name.toLowerCase()); n++) name = `${base}_${n}`
  return { ...measure, name }
}

export const divides = (ratio: Measure, name: string) => ratio.fn === 'ratio' && (ratio.of === name || ratio.per === name)

/** Replaces one measure, and has the ratios follow its name. Without a new one, it goes and they go with it. */
export function replaced(measures: Measure[], old: string, next?: Measure): Measure[] {
  const follow = (name?: string) => (name === old ? next?.name : name)
  return measures.flatMap((measure) => {
    if (measure.name === old) return next ?? []
    if (!divides(measure, old)) return measure
    return next ? { ...measure, of: follow(measure.of), per: follow(measure.per) } : []
  })
}
