import { useMutation, useQuery } from '@tanstack/react-query'
import { Input, Segmented } from 'antd'
import { useMemo, useState } from 'react'
import { api, ask } from '../api/client'
import { useCan } from '../app/session'
import { Dialog } from '../kit/Dialog'
import { useFormat } from '../kit/format'
import { useSettled } from '../kit/settled'
import { keyIn, keysIn, marked } from '../products/keys'
import { narrowed } from '../rule/tree'
import { useCatalogue } from '../tags/catalogue'
import type { DialogProps } from './Actions'
import { useSelectMessages } from './messages'
import { ruleNow } from './state'

/** One page of an answer holds them, and so does an address. */
const most = 10_000

export default function PasteKeys({ state, change, onClose }: DialogProps) {
  const t = useSelectMessages().paste
  const format = useFormat()
  const catalogue = useCatalogue()
  const uses = (['only', 'without', 'pin', 'block'] as const).slice(0, useCan('pools:edit') ? 4 : 2)
  const [use, setUse] = useState<(typeof uses)[number]>('only')
  const [text, setText] = useState('')
  const keys = useMemo(() => keysIn(text), [text])
  const settled = useSettled(keys, 250)
  const unknown = useQuery({
    queryKey: ['unknown-keys', catalogue.day, settled],
    enabled: settled.length > 0 && settled.length <= most,
    queryFn: async () => {
      const rule = await narrowed('', [keyIn(catalogue.key, settled)])
      const { items } = await ask(api.POST('/api/v1/select', { body: { rule, columns: [catalogue.key], limit: most } }))
      const found = new Set(items?.map((item) => item.key))
      return settled.filter((key) => !found.has(key))
    },
  })
  const applying = useMutation({
    mutationFn: async () => {
      if (use === 'pin' || use === 'block') change(marked(state, keys, use))
      else change({ rule: await narrowed(ruleNow(), [{ ...keyIn(catalogue.key, keys), not: use === 'without' }]) })
      onClose()
    },
  })
  return (
    <Dialog
      title={t.button}
      width={480}
      onCancel={onClose}
      okText={t.apply}
      onOk={() => applying.mutate()}
      okButtonProps={{ disabled: keys.length === 0 || keys.length > most, loading: applying.isPending }}
    >
      <div className="stack">
        <label className="field">
          {t.label(catalogue.label(catalogue.key))}
          <Input.TextArea rows={8} value={text} onChange={(event) => setText(event.target.value)} />
        </label>
        <div role="status" className="pasted">
          {unknown.data && <p>{t.found(format.count(settled.length - unknown.data.length), format.count(settled.length))}</p>}
          {!!unknown.data?.length && (
            <p className="warn">
              {t.unknown} {unknown.data.slice(0, 20).join(', ')}
              {unknown.data.length > 20 && '…'}
            </p>
          )}
          <p className="bad">{keys.length > most ? t.tooMany(format.count(most)) : (applying.error ?? unknown.error)?.message}</p>
        </div>
        <Segmented
          className="adding"
          aria-label={t.use}
          value={use}
          options={uses.map((value) => ({ value, label: t.uses[value] }))}
          onChange={setUse}
        />
      </div>
    </Dialog>
  )
}
