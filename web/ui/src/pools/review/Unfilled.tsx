import type { Schemas } from '../../api/client'
import { useFormat } from '../../kit/format'
import { useCatalogue } from '../../tags/catalogue'
import { Meter } from '../figures'
import { useReviewMessages } from './messages'

/** The places that a cap has left, by group. */
export function UnfilledGroups({ cap }: { cap: Schemas['PoolUnfilledCap'] }) {
  const t = useReviewMessages()
  const format = useFormat()
  const { label } = useCatalogue()
  return (
    <details>
      <summary className="muted small">{t.underCap(format.count(cap.places), format.count(cap.groups), label(cap.per))}</summary>
      {cap.values.slice(0, 200).map(({ value, members, max }) => (
        <div className="row small pool-unfilled" key={String(value)}>
          <span className="clip">{format.value(value)}</span>
          <Meter share={members / max} />
          <span className="figure muted">
            {format.count(members)} / {format.count(max)}
          </span>
        </div>
      ))}
    </details>
  )
}

export function Unfilled({ unfilled }: { unfilled: Schemas['PoolUnfilled'] }) {
  const t = useReviewMessages()
  const format = useFormat()
  return (
    <div className="pool-lines">
      {unfilled.limit > 0 && <p className="pool-hint">{t.underLimit(format.count(unfilled.limit))}</p>}
      {unfilled.caps.map((cap) => (
        <UnfilledGroups key={cap.per} cap={cap} />
      ))}
    </div>
  )
}
