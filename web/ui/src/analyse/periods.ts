import dayjs from 'dayjs'

export const grains = ['hour', 'day', 'week', 'month', 'quarter', 'year'] as const
export type Grain = (typeof grains)[number]

export const presets = ['1d', '7d', '30d', '90d', '365d', 'month', 'last-month', 'all'] as const

interface Span {
  from?: string
  to?: string
}

const written = (day: dayjs.Dayjs) => day.format('YYYY-MM-DD')

export const today = () => written(dayjs())

/** The days of a range, which is `FROM..TO` or a preset that ends on the latest day. */
export function spanOf(range: string, latest: string): Span {
  if (range.includes('..')) {
    const [from, to] = range.split('..').map((day) => day || undefined)
    return { from, to }
  }
  const end = dayjs(latest)
  const [days, month] = [/^(\d{1,4})d$/.exec(range)?.[1], end.startOf('month')]
  if (days) return { from: written(end.subtract(Number(days) - 1, 'day')), to: latest }
  if (range === 'month') return { from: written(month), to: latest }
  if (range === 'last-month') return { from: written(month.subtract(1, 'month')), to: written(month.subtract(1, 'day')) }
  return {}
}

export const rangeOf = ({ from = '', to = '' }: Span) => (from || to ? `${from}..${to}` : 'all')

const lengths = { day: [1, 'day'], week: [7, 'day'], month: [1, 'month'], quarter: [3, 'month'], year: [1, 'year'] } as const
const finer = { day: 'hour', week: 'day', month: 'day', quarter: 'week', year: 'month' } as const

/** One period in finer steps. It keeps within the span, so that its total is the figure that was clicked. */
export function within(grain: Exclude<Grain, 'hour'>, first: string, span: Span): { range: string; grain: Grain } {
  const [length, unit] = lengths[grain]
  const last = written(dayjs(first).add(length, unit).subtract(1, 'day'))
  const [from, to] = [span.from && span.from > first ? span.from : first, span.to && span.to < last ? span.to : last]
  return { range: rangeOf({ from, to }), grain: finer[grain] }
}

/** A period, from the value that the server gives it: its start in the shop's zone. */
export function periodName(grain: Grain, start: string): string {
  if (grain === 'hour') return start.slice(0, 16).replace('T', ' ')
  if (grain === 'quarter') return `${start.slice(0, 4)} Q${Math.ceil(Number(start.slice(5, 7)) / 3)}`
  return start.slice(0, { year: 4, month: 7, week: 10, day: 10 }[grain])
}
