import { EllipsisOutlined } from '@ant-design/icons'
import { App, Button } from 'antd'
import { useState } from 'react'
import { useNavigate } from 'react-router'
import { api, ask, queries } from '../api/client'
import { useCan } from '../app/session'
import { Menu } from '../kit/Menu'
import { useUnsaved } from './editor/unsaved'
import { usePoolMessages } from './messages'
import { NewPool } from './NewPool'
import { Ask } from './Ask'
import { Notice, some } from './Notice'
import { about, refresh, useMayEdit, type Pool } from './pool'

/** What is done to a pool only now and then. */
export function PoolMenu({ pool }: { pool: Pool }) {
  const t = usePoolMessages()
  const { message } = App.useApp()
  const navigate = useNavigate()
  const [, setUnsaved] = useUnsaved(pool.name)
  const [open, setOpen] = useState<keyof typeof t.menu>()
  const { name, published } = pool
  const mayEdit = useMayEdit(pool)
  const mayRemove = (useCan('pools:approve') || !pool.needs_approval || !published) && mayEdit
  const offered = {
    copy: useCan('pools:edit'),
    freeze: mayEdit && published && !published.frozen,
    unfreeze: mayEdit && published?.frozen,
    unpublish: mayRemove && published,
    delete: mayRemove,
  }
  const removes = (action: string) => action === 'unpublish' || action === 'delete'
  const items = (Object.keys(offered) as (keyof typeof offered)[])
    .filter((key) => offered[key])
    .map((key) => ({ key, label: t.menu[key], danger: removes(key), onClick: () => setOpen(key) }))
  if (items.length === 0) return null

  const unchanged = { ...about(name), headers: { 'If-Match': `"${pool.version}"` } }
  const act = async (note: string) => {
    if (open === 'delete') {
      await ask(api.DELETE('/api/v1/pools/{name}', unchanged))
      setUnsaved(undefined)
      queries.removeQueries({ queryKey: ['pools'] })
      return navigate('/pools')
    }
    if (open === 'freeze' || open === 'unfreeze') {
      const { state } = await ask(api.POST(`/api/v1/pools/{name}/${open}`, { ...about(name), body: { note } }))
      if (state === 'pending') void message.info(t.asked)
    } else {
      await ask(api.POST('/api/v1/pools/{name}/unpublish', unchanged))
      // The members on screen are gone, so they are not to be read again.
      await queries.invalidateQueries({ queryKey: ['pools', 'one'] })
      return queries.invalidateQueries({ queryKey: ['pools'], refetchType: 'none' })
    }
    return refresh()
  }
  const close = () => setOpen(undefined)
  return (
    <>
      <Menu items={items}>
        <Button aria-label={t.more} icon={<EllipsisOutlined />} />
      </Menu>
      {open === 'copy' && <NewPool like={pool} onClose={close} />}
      {open && open !== 'copy' && (
        <Ask
          title={`${t.menu[open]} · ${name}`}
          ok={t.menu[open]}
          danger={removes(open)}
          note={removes(open) ? undefined : { label: t.note }}
          act={act}
          onClose={close}
        >
          <p>{t.means[open]}</p>
          {removes(open) && !!pool.used_by?.length && <Notice tone="warn">{t.usedBy(some(pool.used_by))}</Notice>}
        </Ask>
      )}
    </>
  )
}
