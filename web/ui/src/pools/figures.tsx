import type { ReactNode } from 'react'
import { useFormat } from '../kit/format'

export function Figure({ label, tone, children }: { label: string; tone?: string; children: ReactNode }) {
  return (
    <div className="pool-figure" role="group" aria-label={label}>
      <span className="muted small">{label}</span>
      <b className={`figure ${tone ?? ''}`}>{children}</b>
    </div>
  )
}

export function Turnover({ joined, left }: { joined: number; left: number }) {
  const format = useFormat()
  return (
    <span className="figure">
      <span className={joined ? 'good' : 'muted'}>+{format.count(joined)}</span>{' '}
      <span className={left ? 'bad' : 'muted'}>−{format.count(left)}</span>
    </span>
  )
}

export function Meter({ share }: { share: number }) {
  return (
    <span className="pool-meter" aria-hidden>
      <i style={{ width: `${100 * Math.min(1, Math.abs(share))}%` }} />
    </span>
  )
}
