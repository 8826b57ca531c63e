import type { ReactNode } from 'react'
import './pools.css'

/** Something that the user should know before they go on. */
export function Notice(props: { tone: 'accent' | 'good' | 'warn' | 'bad'; children: ReactNode; actions?: ReactNode }) {
  return (
    <div className={`pool-notice ${props.tone}`} role={props.tone === 'bad' ? 'alert' : 'status'}>
      <div className="grow">{props.children}</div>
      {props.actions && <div className="row">{props.actions}</div>}
    </div>
  )
}

/** The first few of a list that may be very long. */
export const some = (list: string[], most = 10) => list.slice(0, most).join(', ') + (list.length > most ? '…' : '')
