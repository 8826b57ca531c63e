import { Button } from 'antd'
import { Notice } from '../Notice'
import type { Pool } from '../pool'
import { Changes } from '../review/Changes'
import { useReviewMessages } from '../review/messages'
import { clashes, type Edit } from './edits'
import { useEditorMessages } from './messages'

/** Someone else has saved while this edit was open. */
export function Stale({
  pool,
  edit,
  onRebase,
  onDiscard,
}: {
  pool: Pool
  edit: Edit
  onRebase: () => void
  onDiscard: () => void
}) {
  const t = useEditorMessages().stale
  const labels = useReviewMessages().fields
  const both = clashes(edit, pool).map((name) => labels[name])
  const actions = (
    <>
      <Button onClick={onDiscard}>{t.discard}</Button>
      <Button onClick={onRebase}>{t.rebase}</Button>
    </>
  )
  return (
    <div ref={reveal}>
      <Notice tone="warn" actions={actions}>
        <b>{t.title(pool.author, pool.version)}</b>
        <Changes pool={pool.name} from={edit.version} to={pool.version} />
        <p>{both.length > 0 ? t.clash(both) : t.noClash}</p>
      </Notice>
    </div>
  )
}

const reveal = (notice: HTMLElement | null) => notice?.scrollIntoView({ block: 'center' })
