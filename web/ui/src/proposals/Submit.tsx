import { UploadOutlined } from '@ant-design/icons'
import { useMutation } from '@tanstack/react-query'
import { Button, Input, Select } from 'antd'
import { useState } from 'react'
import { api, ask, download, type Schemas } from '../api/client'
import { useFormat } from '../kit/format'
import { Card } from '../kit/layout'
import { DownloadMenu, FileButton, fileBody } from '../pools/files'
import { Notice } from '../pools/Notice'
import { about, refresh } from '../pools/pool'
import { useProposalMessages } from './messages'
import { Receipt } from './Receipt'
import './proposals.css'

type Field = Schemas['SnapshotField']

/** Proposes one product by a form, or many by a file. */
export function Submit({ call }: { call: Schemas['ProposalsInvitation'] }) {
  const t = useProposalMessages()
  const [key, setKey] = useState('')
  const [values, setValues] = useState<Record<string, string>>({})
  const sending = useMutation({
    mutationFn: async (file?: File) => {
      if (file) return ask(api.POST('/api/v1/invitations/{name}/upload', { ...about(call.pool), ...fileBody(file) }))
      // Numbers go as text, which keeps their digits.
      const fields = Object.fromEntries(Object.entries(values).filter(([, value]) => value.trim()))
      const body = { proposals: [{ key: key.trim(), fields }] }
      const receipt = await ask(api.POST('/api/v1/invitations/{name}/proposals', { ...about(call.pool), body }))
      // One that did not pass stays in the form, to be mended.
      if (receipt.failed + receipt.refused === 0) {
        setKey('')
        setValues({})
      }
      return receipt
    },
    onSettled: refresh,
  })
  const template = (format: 'xlsx' | 'csv') =>
    download(
      `${call.pool}.${format}`,
      api.GET('/api/v1/invitations/{name}/template', { ...about(call.pool, { format }), parseAs: 'blob' }),
    )
  const actions = (
    <>
      <DownloadMenu label={t.template} formats={['xlsx', 'csv']} save={template} />
      <FileButton
        icon={<UploadOutlined aria-hidden />}
        loading={sending.isPending && Boolean(sending.variables)}
        onFile={sending.mutate}
      >
        {t.upload}
      </FileButton>
    </>
  )
  return (
    <Card title={t.propose} actions={actions}>
      <div className="stack">
        <p className="pool-hint">{t.proposeAbout}</p>
        <form
          className="proposal-form"
          onSubmit={(event) => {
            event.preventDefault()
            if (!sending.isPending) sending.mutate(undefined)
          }}
        >
          <label className="field">
            {t.key}
            <Input required autoComplete="off" maxLength={500} value={key} onChange={(event) => setKey(event.target.value)} />
          </label>
          {call.fields.map((field) => (
            <FieldInput
              key={field.name}
              field={field}
              value={values[field.name] ?? ''}
              onChange={(value) => setValues({ ...values, [field.name]: value })}
            />
          ))}
          <div>
            <Button type="primary" htmlType="submit" loading={sending.isPending && !sending.variables}>
              {t.submit}
            </Button>
          </div>
        </form>
        {sending.error && <Notice tone="bad">{sending.error.message}</Notice>}
        {sending.data && <Receipt receipt={sending.data} />}
      </div>
    </Card>
  )
}

const inputs = {
  decimal: { inputMode: 'decimal' },
  int: { inputMode: 'numeric' },
  string: {},
  date: { type: 'date' },
  time: { type: 'datetime-local', step: 1 },
} as const

function FieldInput({ field, value, onChange }: { field: Field; value: string; onChange: (value: string) => void }) {
  const t = useProposalMessages()
  const format = useFormat()
  return (
    <label className="field">
      <span>
        {field.name} {!field.required && <span className="pool-hint">{t.optional}</span>}
      </span>
      {field.type === 'bool' ? (
        <Select
          allowClear
          virtual={false}
          value={value || undefined}
          options={[true, false].map((flag) => ({ value: String(flag), label: format.value(flag) }))}
          onChange={(value) => onChange(value ?? '')}
        />
      ) : (
        <Input
          {...inputs[field.type]}
          required={field.required}
          autoComplete="off"
          maxLength={500}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
      <span className="pool-hint">{field.description ?? t.types[field.type]}</span>
    </label>
  )
}
