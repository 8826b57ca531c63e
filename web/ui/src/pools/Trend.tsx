import { useFormat } from '../kit/format'
import { usePoolMessages } from './messages'

const [width, height, margin] = [96, 24, 3]

export const growthOf = (sizes: number[]) => (sizes.at(-1) ?? 0) - (sizes[0] ?? 0)

/** A pool's sizes as a small line, and the change from the first to the last. */
export function Trend({ sizes }: { sizes: number[] }) {
  const t = usePoolMessages()
  const format = useFormat()
  if (sizes.length < 2) return <span className="muted">—</span>
  const [least, most] = [Math.min(...sizes), Math.max(...sizes)]
  // A change of a few percent should not look like a cliff.
  const span = Math.max(most - least, most / 10, 1)
  const points = sizes.map((size, i) => [
    margin + (i * (width - 2 * margin)) / (sizes.length - 1),
    height / 2 - ((size - (least + most) / 2) / span) * (height - 2 * margin),
  ])
  const growth = growthOf(sizes)
  const [x, y] = points.at(-1) ?? []
  return (
    <span className="row">
      <svg className="accent" width={width} height={height} role="img" aria-label={t.list.sizes(sizes.join(', '))}>
        <polyline points={points.join(' ')} fill="none" stroke="currentColor" strokeWidth={1.5} strokeLinejoin="round" />
        <circle cx={x} cy={y} r={2.5} fill="currentColor" />
      </svg>
      <span className={`figure small ${growth > 0 ? 'good' : growth < 0 ? 'bad' : 'muted'}`}>
        {growth > 0 ? '+' : growth < 0 ? '−' : '±'}
        {format.count(Math.abs(growth))}
      </span>
    </span>
  )
}
