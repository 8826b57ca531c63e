import { Button, Checkbox, Input, InputNumber, Select, Switch } from 'antd'
import dayjs from 'dayjs'
import { useState } from 'react'
import type { Schemas } from '../../api/client'
import { Card } from '../../kit/layout'
import { adding, Remove } from '../../products/Order'
import { useProposalMessages } from '../../proposals/messages'
import { TagPicker } from '../../tags/TagPicker'
import type { Part } from './edits'
import { useEditorMessages } from './messages'
import { MomentField } from './Schedule'

type Terms = Schemas['SnapshotCall']
interface Props {
  call: Terms
  set: (change: Partial<Terms>) => void
}

const most = 20

/** Opens the pool for merchants' proposals, and says on what terms. */
export function Call({ fields: { proposals: call }, set }: Part) {
  const t = useEditorMessages().call
  const [closed, setClosed] = useState<Terms>()
  const toggle = (open: boolean) => {
    setClosed(call)
    set({ proposals: open ? (closed ?? { deadline: dayjs().add(8, 'day').startOf('day').format() }) : undefined })
  }
  const part = call && { call, set: (change: Partial<Terms>) => set({ proposals: { ...call, ...change } }) }
  return (
    <Card title={t.title} actions={<Switch aria-label={t.open} checked={Boolean(call)} onChange={toggle} />}>
      <div className="stack">
        <p className="pool-hint">{t.about}</p>
        {part && (
          <>
            <Who {...part} />
            <Asked {...part} />
            <Conditions {...part} />
          </>
        )}
      </div>
    </Card>
  )
}

function Who({ call, set }: Props) {
  const t = useEditorMessages().call
  return (
    <div className="pool-halves">
      <MomentField label={t.deadline} value={call.deadline} onChange={(deadline) => deadline && set({ deadline })} />
      <div className="field">
        {t.merchants}
        <Select
          mode="tags"
          aria-label={t.merchants}
          placeholder={t.everyone}
          open={false}
          suffixIcon={null}
          tokenSeparators={[',', '，', '\n', '\t']}
          value={call.merchants ?? []}
          onChange={(merchants: string[]) => set({ merchants: merchants.map((name) => name.trim()).filter(Boolean) })}
        />
      </div>
      <div className="field" role="group" aria-label={t.owner}>
        {t.owner}
        <div className="row editor-owner">
          <TagPicker
            value={call.owner}
            only={(tag) => tag.type === 'string' || tag.type === 'list'}
            onPick={(tag) => set({ owner: tag.name })}
          />
          {call.owner && <Remove label={t.owner} onClick={() => set({ owner: undefined })} />}
        </div>
        <span className="pool-hint">{t.ownerAbout}</span>
      </div>
      <div className="pool-halves">
        {(['max_keys', 'max_tries'] as const).map((name) => (
          <label key={name} className="field">
            {t[name]}
            <InputNumber
              min={1}
              precision={0}
              placeholder={name === 'max_keys' ? '100000' : '10'}
              value={call[name]}
              onChange={(value) => set({ [name]: value ?? undefined })}
            />
          </label>
        ))}
      </div>
    </div>
  )
}

function Asked({ call, set }: Props) {
  const t = useEditorMessages().call
  const { types } = useProposalMessages()
  const fields = call.fields ?? []
  return (
    <section className="editor-box stack" aria-label={t.fields}>
      <h3>{t.fields}</h3>
      {fields.map((field, i) => {
        const change = (change: Partial<typeof field>) => set({ fields: fields.with(i, { ...field, ...change }) })
        return (
          <div className="row" key={i}>
            <Input
              className="editor-name"
              aria-label={t.fieldName}
              placeholder={t.fieldName}
              value={field.name}
              onChange={(event) => change({ name: event.target.value })}
            />
            <Select
              className="editor-type"
              aria-label={t.type}
              virtual={false}
              value={field.type}
              options={Object.entries(types).map(([value, label]) => ({ value, label }))}
              onChange={(type) => change({ type })}
            />
            <Input
              className="grow"
              aria-label={t.help}
              placeholder={t.help}
              value={field.description}
              onChange={(event) => change({ description: event.target.value })}
            />
            <Checkbox checked={field.required} onChange={(event) => change({ required: event.target.checked })}>
              {t.required}
            </Checkbox>
            <Remove label={field.name} onClick={() => set({ fields: fields.toSpliced(i, 1) })} />
          </div>
        )
      })}
      {fields.length < most && (
        <Button {...adding} onClick={() => set({ fields: [...fields, { name: '', type: 'decimal', required: true }] })}>
          {t.addField}
        </Button>
      )}
    </section>
  )
}

function Conditions({ call, set }: Props) {
  const t = useEditorMessages().call
  const conditions = call.conditions ?? []
  return (
    <section className="editor-box stack" aria-label={t.conditions}>
      <div>
        <h3>{t.conditions}</h3>
        <p className="pool-hint">{t.conditionsAbout}</p>
      </div>
      {conditions.map((condition, i) => {
        const change = (change: Partial<typeof condition>) => set({ conditions: conditions.with(i, { ...condition, ...change }) })
        return (
          <div className="row" key={i}>
            <Input
              className="editor-name"
              aria-label={t.conditionName}
              placeholder={t.conditionName}
              value={condition.name}
              onChange={(event) => change({ name: event.target.value })}
            />
            <Input
              className="grow editor-code"
              aria-label={t.conditionRule}
              placeholder="promo_price <= price * 0.8"
              spellCheck={false}
              value={condition.rule}
              onChange={(event) => change({ rule: event.target.value })}
            />
            <Remove label={condition.name} onClick={() => set({ conditions: conditions.toSpliced(i, 1) })} />
          </div>
        )
      })}
      {conditions.length < most && (
        <Button {...adding} onClick={() => set({ conditions: [...conditions, { name: '', rule: '' }] })}>
          {t.addCondition}
        </Button>
      )}
    </section>
  )
}
