import { createContext, use } from 'react'
import { useFormat } from '../kit/format'
import { useRuleMessages } from './messages'

export interface Funnel {
  /** The products before the first condition. */
  total: number
  /** Those left after each. */
  counts: number[]
}

export const FunnelContext = createContext<Funnel | undefined>(undefined)

/** One step of the funnel. Only this follows the counts, so that a new count redraws no input. */
export function Remaining({ step }: { step?: number }) {
  const t = useRuleMessages()
  const format = useFormat()
  const funnel = use(FunnelContext)
  const count = step === undefined ? undefined : funnel?.counts[step]
  if (!funnel || step === undefined || count === undefined) return <div className="remaining" />
  const before = funnel.counts[step - 1] ?? funnel.total
  const width = (part: number) => ({ width: `${(100 * part) / Math.max(1, funnel.total)}%`, minWidth: part > 0 ? 2 : 0 })
  const emptied = count === 0 && before > 0
  return (
    <div className="remaining" data-emptied={emptied}>
      <div className="row small figure">
        <b className="grow">{t.left(format.count(count))}</b>
        <span className="muted">{before > count && `−${format.percent(1 - count / before)}`}</span>
      </div>
      {emptied ? (
        <div className="small">{t.emptied}</div>
      ) : (
        <div className="track">
          <span style={width(count)} />
          <span style={width(Math.max(0, before - count))} />
        </div>
      )}
    </div>
  )
}
