import { App, Button, Checkbox } from 'antd'
import { useState } from 'react'
import { api, ask, statusOf, type Schemas } from '../../api/client'
import { useCan, useMe } from '../../app/session'
import { useFormat } from '../../kit/format'
import { usePoolMessages } from '../messages'
import { Ask } from '../Ask'
import { Notice } from '../Notice'
import { about, refresh, useMayEdit, type Pool } from '../pool'
import { useReviewMessages } from './messages'

type Preview = Schemas['PoolPreview']

function Summary({ preview }: { preview: Preview }) {
  const { count } = useFormat()
  return <p>{useReviewMessages().summary(count(preview.join), count(preview.leave), count(preview.count))}</p>
}

/** Publishes the diff on screen and no other, or asks for that. */
export function Publish({ pool, preview }: { pool: Pool; preview: Preview }) {
  const t = useReviewMessages()
  const { asked } = usePoolMessages()
  const { message } = App.useApp()
  const [open, setOpen] = useState(false)
  if (!useMayEdit(pool)) return null
  const label = pool.needs_approval ? t.request : t.publish
  const force = [preview, ...(preview.dependants ?? [])].some((effect) => effect.warning)
  const publish = async () => {
    const body = { version: preview.version, token: preview.token, force }
    const { state } = await ask(api.POST('/api/v1/pools/{name}/publish', { ...about(pool.name), body })).finally(
      () => void refresh(),
    )
    void message.success(state === 'pending' ? asked : t.published(preview.version))
  }
  return (
    <>
      <Button type={pool.request ? 'default' : 'primary'} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && (
        <Ask title={`${label} · ${pool.name}`} ok={label} danger={force} act={publish} onClose={() => setOpen(false)}>
          <Summary preview={preview} />
          <p className="muted">{pool.needs_approval ? t.requestMeans : t.publishMeans}</p>
          {force && (
            <Notice tone="warn">
              <Checkbox required>{t.force}</Checkbox>
            </Notice>
          )}
        </Ask>
      )}
    </>
  )
}

/** Neither the asker nor the author may approve. */
export function Decide({ pool, request }: { pool: Pool; request: Schemas['PoolApproval'] }) {
  const t = useReviewMessages()
  const { note } = usePoolMessages()
  const { message } = App.useApp()
  const [open, setOpen] = useState<'approve' | 'reject'>()
  const decides = useCan('pools:approve')
  const approves = ![request.requester, pool.author].includes(useMe().name) && decides
  const decide = async (note: string) => {
    const options = { ...about(pool.name), body: { request: request.id, note } }
    try {
      if (open === 'approve') await ask(api.POST('/api/v1/pools/{name}/approve', options))
      else await ask(api.POST('/api/v1/pools/{name}/reject', options))
      void message.success(open === 'approve' ? t.published(request.preview.version) : t.states.rejected)
    } catch (error) {
      // A request that has lapsed goes from the screen, and this dialog with it.
      if (statusOf(error) !== 409) throw error
      void message.error((error as Error).message, 10)
    } finally {
      void refresh()
    }
  }
  return (
    <>
      {!approves && <span className="muted">{t.someoneElse}</span>}
      {decides && <Button onClick={() => setOpen('reject')}>{t.reject}</Button>}
      {approves && (
        <Button type="primary" onClick={() => setOpen('approve')}>
          {t.approve}
        </Button>
      )}
      {open && (
        <Ask
          title={`${t[open]} · ${pool.name}`}
          ok={t[open]}
          danger={open === 'reject'}
          note={open === 'reject' ? { label: t.reason, required: true } : { label: note }}
          act={decide}
          onClose={() => setOpen(undefined)}
        >
          {open === 'approve' && <Summary preview={request.preview} />}
        </Ask>
      )}
    </>
  )
}
