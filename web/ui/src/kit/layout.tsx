import { useEffect, type ReactNode } from 'react'

/** A screen: its heading, which also names the tab, and its actions. */
export function Page(props: { title: string; about?: ReactNode; actions?: ReactNode; children?: ReactNode }) {
  useEffect(() => {
    document.title = `${props.title} · assort`
  }, [props.title])
  return (
    <div className="page">
      <div className="heading">
        <h1>{props.title}</h1>
        <div className="muted grow">{props.about}</div>
        <div className="row">{props.actions}</div>
      </div>
      {props.children}
    </div>
  )
}

/** A part of a screen. `flush` lets a table reach its edges. */
export function Card(props: { title?: string; actions?: ReactNode; flush?: boolean; children: ReactNode }) {
  return (
    <section className="card" aria-label={props.title}>
      {(props.title || props.actions) && (
        <div className="heading">
          <div className="grow">{props.title && <h2>{props.title}</h2>}</div>
          <div className="row">{props.actions}</div>
        </div>
      )}
      <div className={props.flush ? undefined : 'card-body'}>{props.children}</div>
    </section>
  )
}

export function Badge({ tone, children }: { tone?: 'accent' | 'good' | 'warn' | 'bad'; children: ReactNode }) {
  return <span className={`badge ${tone ?? 'muted'}`}>{children}</span>
}
