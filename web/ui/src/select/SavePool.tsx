import { useMutation } from '@tanstack/react-query'
import { App, Input } from 'antd'
import { useNavigate } from 'react-router'
import { api, ask, codeOf, queries } from '../api/client'
import { FormDialog } from '../kit/Dialog'
import { PoolNaming } from '../products/PoolNaming'
import type { DialogProps } from './Actions'
import { useSelectMessages } from './messages'
import { ruleNow } from './state'

export default function SavePool({ state, onClose }: DialogProps) {
  const t = useSelectMessages().save
  const { message } = App.useApp()
  const navigate = useNavigate()
  const saving = useMutation({
    mutationFn: async (fields: FormData) => {
      const field = (name: string) => String(fields.get(name)).trim().normalize('NFC')
      const name = field('name')
      const { sort, score, pin: include, block: exclude } = state
      // Base 0 refuses to overwrite a pool that exists.
      const body = {
        rule: ruleNow(),
        sort,
        score,
        include,
        exclude,
        description: field('description'),
        limit: Number(field('limit')) || undefined,
        base: 0,
      }
      await ask(api.PUT('/api/v1/pools/{name}', { params: { path: { name } }, body }))
      void queries.invalidateQueries({ queryKey: ['pools'] })
      void message.success(t.saved(name))
      await navigate(`/pools/${encodeURIComponent(name)}`)
    },
  })
  return (
    <FormDialog title={t.button} width={460} ok={t.save} pending={saving.isPending} onSubmit={saving.mutate} onCancel={onClose}>
      <p className="muted">{t.about}</p>
      <PoolNaming labels={t} />
      <label className="field">
        {t.limit}
        <Input name="limit" type="number" min={1} />
      </label>
      {saving.error && (
        <p role="alert" className="bad">
          {codeOf(saving.error) === 'stale_edit' ? t.taken : saving.error.message}
        </p>
      )}
    </FormDialog>
  )
}
