import { InboxOutlined, WarningOutlined } from '@ant-design/icons'
import type { UseQueryResult } from '@tanstack/react-query'
import { Button } from 'antd'
import type { ReactNode } from 'react'
import { statusOf } from '../api/client'
import { useKitMessages } from './messages'

/** Says that there is nothing here, why, and what to do about it. */
export function Empty(props: { title: string; children?: ReactNode; action?: ReactNode; icon?: ReactNode }) {
  return (
    <div className="state">
      <span className="state-icon" aria-hidden>
        {props.icon ?? <InboxOutlined />}
      </span>
      <p className="state-title">{props.title}</p>
      {props.children && <div className="muted">{props.children}</div>}
      {props.action}
    </div>
  )
}

/** Fades in late, so that a quick answer causes no flash. */
export function Loading({ rows = 4 }: { rows?: number }) {
  return (
    <div className="loading" role="status" aria-label={useKitMessages().loading}>
      {Array.from({ length: rows }, (_, row) => (
        <span key={row} />
      ))}
    </div>
  )
}

export function Failure({ error, retry }: { error: unknown; retry?: () => unknown }) {
  const t = useKitMessages()
  const unreachable = error instanceof TypeError && /fetch|load failed/i.test(error.message)
  const title = unreachable ? t.unreachable : ({ 403: t.forbidden, 404: t.notFound }[statusOf(error)] ?? t.failed)
  return (
    <div role="alert" className="failure">
      <Empty
        icon={<WarningOutlined />}
        title={title}
        action={retry && statusOf(error) !== 400 && <Button onClick={retry}>{t.retry}</Button>}
      >
        {!unreachable && error instanceof Error && error.message}
      </Empty>
    </div>
  )
}

/** Shows a query's data, or else that it is loading or has failed. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  if (query.error) return <Failure error={query.error} retry={query.refetch} />
  return query.data === undefined ? <Loading /> : children(query.data)
}
