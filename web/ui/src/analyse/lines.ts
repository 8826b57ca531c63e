import type { Schemas } from '../api/client'

export type Cells = Record<string, unknown>

/** A group, beside its like in the earlier period. In the rest that `top` leaves, a dimension is undefined. */
export interface Line {
  now: Cells
  before?: Cells
}

export function linesOf({ rows, other, previous }: Schemas['OlapAnswer']): Line[] {
  return [
    ...(rows ?? []).map((now, i) => ({ now, before: previous?.rows?.[i] })),
    ...(other ?? []).map((now, i) => ({ now, before: previous?.other?.[i] })),
  ]
}

/** Orders periods, numbers and dates by their own value, with the missing and the rest last. */
export function byValue(a: unknown, b: unknown): number {
  const place = (value: unknown) =>
    value === undefined
      ? Infinity
      : value === null
        ? Number.MAX_VALUE
        : typeof value === 'string'
          ? Date.parse(value)
          : Number(value)
  return a === b ? 0 : place(a) - place(b)
}

/** The lines that share the values of some dimensions, in the order of their first. */
export function grouped(lines: Line[], dimensions: string[]): Line[][] {
  const groups = new Map<string, Line[]>()
  for (const line of lines) {
    const key = keyOf(line, dimensions)
    const group = groups.get(key)
    if (group) group.push(line)
    else groups.set(key, [line])
  }
  return [...groups.values()]
}

export const keyOf = ({ now }: Line, dimensions: string[]) =>
  JSON.stringify(dimensions.map((name) => (name in now ? [now[name]] : [])))
