import { useQuery } from '@tanstack/react-query'
import { Button, Input, Select } from 'antd'
import { lazy, Suspense, useState } from 'react'
import { api, ask } from '../api/client'
import { useCan } from '../app/session'
import { Dialog } from '../kit/Dialog'
import { Loading } from '../kit/states'
import { Conditions } from './Conditions'
import { useAnalyseMessages } from './messages'
import type { Props } from './state'
import { products, type Field } from './subject'
import { useWords } from './words'

const RuleEditor = lazy(() => import('../rule/RuleEditor').then(({ RuleEditor }) => ({ default: RuleEditor })))

const bare = (fields: Field[]) => fields.map((field) => ({ ...field, name: field.bare }))

export function Filters({ state, subject, change }: Props) {
  const t = useAnalyseMessages().filters
  const words = useWords(subject, state.measures)
  const [building, setBuilding] = useState(false)
  const mayReadPools = useCan('pools:read')
  const pools = useQuery({ queryKey: ['pools', 'names'], enabled: mayReadPools, queryFn: () => ask(api.GET('/api/v1/pools')) })
  const published = pools.data?.pools.flatMap((pool) => (pool.published ? pool.name : [])) ?? []
  const figures = state.measures.map((measure): Field => {
    const { name } = measure
    return {
      name,
      bare: name,
      label: words.measure(measure),
      group: t.groups,
      type: 'float',
      column: true,
      live: false,
      missing: 0,
      searchable: false,
    }
  })
  const builder = (
    <Button type="link" size="small" onClick={() => setBuilding(true)}>
      {t.builder}
    </Button>
  )
  return (
    <div className="stack">
      <h2>{t.title}</h2>
      {subject.tags.length > 0 && (
        <Conditions
          label={t.products}
          source={products}
          fields={bare(subject.tags)}
          value={state.rule}
          onChange={(rule) => change({ rule })}
        >
          {builder}
        </Conditions>
      )}
      {(subject.source || state.where) && (
        <Conditions
          label={t.rows(state.source)}
          source={state.source}
          fields={bare(subject.source ? subject.columns : subject.tags)}
          value={state.where}
          onChange={(where) => change({ where })}
        />
      )}
      {(state.by.length > 0 || state.grain) && (
        <Conditions label={t.groups} fields={figures} value={state.having} onChange={(having) => change({ having })} />
      )}
      {subject.tags.length > 0 && (published.length > 0 || state.pool) && (
        <Select
          aria-label={t.pool}
          showSearch={{ optionFilterProp: 'label' }}
          virtual={false}
          value={state.pool}
          options={[
            { value: '', label: t.anyPool },
            ...[...new Set([...published, state.pool])].flatMap((value) => (value ? { value, label: t.inPool(value) } : [])),
          ]}
          onChange={(pool) => change({ pool, day: '' })}
        />
      )}
      {state.pool && (
        <label className="field small muted">
          {t.day}
          <Input
            type="date"
            max="9999-12-31"
            value={state.day}
            onChange={(event) => change({ day: event.target.value }, { typing: true })}
          />
        </label>
      )}
      {building && <Builder rule={state.rule} apply={(rule) => change({ rule })} close={() => setBuilding(false)} />}
    </div>
  )
}

/** Select's own editor, for a rule with groups in it. */
function Builder({ rule, apply, close }: { rule: string; apply: (rule: string) => void; close: () => void }) {
  const t = useAnalyseMessages().filters
  const [draft, setDraft] = useState(rule)
  const [faulty, setFaulty] = useState(false)
  const done = () => {
    apply(draft)
    close()
  }
  return (
    <Dialog title={t.products} width={1160} okText={t.apply} okButtonProps={{ disabled: faulty }} onOk={done} onCancel={close}>
      <Suspense fallback={<Loading />}>
        <RuleEditor value={draft} onChange={setDraft} onFault={setFaulty} />
      </Suspense>
    </Dialog>
  )
}
