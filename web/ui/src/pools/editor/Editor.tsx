import { useMutation } from '@tanstack/react-query'
import { App, Button, Input, InputNumber } from 'antd'
import { useMemo, useState } from 'react'
import { useNavigate } from 'react-router'
import { api, ask, queries } from '../../api/client'
import { Card } from '../../kit/layout'
import { Order } from '../../products/Order'
import { TeamField } from '../NewPool'
import { Notice } from '../Notice'
import { about, pathOf, poolKey, refresh, type Pool } from '../pool'
import { useReviewMessages } from '../review/messages'
import { Call } from './Call'
import { Caps } from './Caps'
import { bodyOf, changed, fieldsOf, rebased, type Edit, type Fields } from './edits'
import { Keys } from './Keys'
import { useEditorMessages } from './messages'
import { Rules } from './Rules'
import { Schedule } from './Schedule'
import { Stale } from './Stale'
import { TrialPanel, useTrial } from './Trial'
import { useUnsaved } from './unsaved'
import './editor.css'

const ifAny = (edit: Edit) => (changed(edit.base, edit.fields).length > 0 ? edit : undefined)

export function Editor({ pool }: { pool: Pool }) {
  const t = useEditorMessages()
  const labels = useReviewMessages().fields
  const { message } = App.useApp()
  const navigate = useNavigate()
  const [edit, setEdit] = useUnsaved(pool.name)
  const [faulty, setFaulty] = useState(false)
  const [discards, setDiscards] = useState(0)
  const [note, setNote] = useState('')
  const base = useMemo(() => fieldsOf(pool), [pool])
  const fields = edit?.fields ?? base
  const stale = edit !== undefined && edit.version !== pool.version
  const trial = useTrial(pool, fields)

  const set = (change: Fields) =>
    setEdit((now = { version: pool.version, base, fields: base }) => ifAny({ ...now, fields: { ...now.fields, ...change } }))
  /** Takes in a version that this user saved, keeping what they have edited besides. */
  const adopt = async (saved: Pool, sent?: Fields) => {
    await queries.cancelQueries({ queryKey: poolKey(pool.name) })
    queries.setQueryData(poolKey(pool.name), saved)
    setEdit((now) => now && ifAny(rebased({ ...now, base: sent ?? now.base }, saved)))
    void refresh()
  }
  const saving = useMutation({
    mutationFn: async ({ fields, version }: Edit) => {
      const body = { ...bodyOf(fields), note, base: version }
      const saved = await ask(api.PUT('/api/v1/pools/{name}', { ...about(pool.name), body }))
      await adopt(saved, fields)
      setNote('')
      void message.success(t.saved(saved.version))
    },
    onError: refresh,
  })
  const discard = () => {
    setEdit(undefined)
    setDiscards(discards + 1)
    saving.reset()
  }
  const rebase = () => {
    setEdit((now) => now && ifAny(rebased(now, pool)))
    saving.reset()
  }
  const refusal = !stale && saving.variables?.fields === fields && saving.error
  const part = { fields, set }
  return (
    <>
      {stale && <Stale pool={pool} edit={edit} onRebase={rebase} onDiscard={discard} />}
      <div className="pool-split editor" key={discards}>
        <div className="stack">
          <Rules {...part} onFault={setFaulty} />
          <Card title={t.order.title}>
            <div className="stack editor-order">
              <Order
                state={{ sort: fields.sort?.length ? fields.sort : fields.score ? ['-_score'] : [], score: fields.score }}
                change={({ sort, score }) => set({ sort, score })}
              />
            </div>
          </Card>
          <Card title={t.caps.title}>
            <div className="stack">
              <label className="row">
                <span className="editor-label">{labels.limit}</span>
                <InputNumber
                  min={1}
                  precision={0}
                  placeholder={t.caps.noLimit}
                  value={fields.limit}
                  onChange={(limit) => set({ limit: limit ?? undefined })}
                />
                <span className="pool-hint">{t.caps.limitAbout}</span>
              </label>
              <Caps {...part} unfilled={trial.data?.unfilled} />
            </div>
          </Card>
          <div className="pool-halves">
            {(['include', 'exclude'] as const).map((list) => (
              <Keys
                key={list}
                {...part}
                list={list}
                pool={pool}
                version={edit?.version ?? pool.version}
                unknown={trial.data?.unknown?.[list] ?? []}
                onSaved={adopt}
              />
            ))}
          </div>
          <Schedule {...part} />
          <Call {...part} />
          <Card title={t.about}>
            <div className="stack">
              <label className="field">
                {labels.description}
                <Input.TextArea
                  rows={2}
                  maxLength={2000}
                  value={fields.description}
                  onChange={(event) => set({ description: event.target.value })}
                />
              </label>
              <TeamField team={fields.team ?? ''} onChange={(team) => set({ team })} />
            </div>
          </Card>
        </div>
        <TrialPanel {...part} query={trial} />
      </div>
      <form
        className="editor-bar"
        onSubmit={(event) => {
          event.preventDefault()
          if (edit && !saving.isPending) saving.mutate(edit)
        }}
      >
        {refusal && <Notice tone="bad">{refusal.message}</Notice>}
        <div className="row">
          <span role="status" className={`grow clip ${faulty ? 'bad' : stale ? 'warn' : 'muted'}`}>
            {faulty
              ? t.faulty
              : stale
                ? t.stale.title(pool.author, pool.version)
                : edit
                  ? t.unsaved(changed(edit.base, fields).map((name) => labels[name]))
                  : t.current(pool.version, pool.author)}
          </span>
          {(edit || faulty) && <Button onClick={discard}>{t.discard}</Button>}
          {edit ? (
            <>
              <Input
                aria-label={t.note}
                placeholder={t.note}
                maxLength={2000}
                value={note}
                onChange={(event) => setNote(event.target.value)}
              />
              <Button type="primary" htmlType="submit" disabled={faulty || stale} loading={saving.isPending}>
                {t.save}
              </Button>
            </>
          ) : (
            pool.published?.version !== pool.version && (
              <Button key="review" type="primary" disabled={faulty} onClick={() => navigate(pathOf(pool.name, 'review'))}>
                {t.toReview}
              </Button>
            )
          )}
        </div>
      </form>
    </>
  )
}
