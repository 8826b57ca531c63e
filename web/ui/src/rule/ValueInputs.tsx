import { Input, Select } from 'antd'
import { lazy, Suspense } from 'react'
import { isDated, isNumeric, useCatalogue, type Tag } from '../tags/catalogue'
import { finished, takesList, type Draft } from './draft'
import { useRuleMessages } from './messages'
import { Spread } from './Spread'
import type { Value } from './tree'
import { ValueList } from './ValueList'

const CategoryTree = lazy(() => import('./CategoryTree'))

/** The inputs that suit a condition's tag and operator. */
export function ValueInputs({ draft, tag, onChange }: { draft: Draft; tag?: Tag; onChange: (change: Partial<Draft>) => void }) {
  const t = useRuleMessages()
  const { category } = useCatalogue()
  const { op, values } = draft
  if (tag && takesList(op)) {
    const levels = category.slice(0, category.indexOf(tag.name) + 1)
    const list = <ValueList tag={tag} values={values} onChange={(values) => onChange({ values })} />
    if (levels.length < 2 || tag.type !== 'string') return list
    return (
      <Suspense>
        <CategoryTree levels={levels} values={values} onChange={(values) => onChange({ values })} />
      </Suspense>
    )
  }
  const dated = isDated(tag) && op !== 'within'
  const unit = op === 'within' ? t.days : op === 'between' ? undefined : tag?.unit
  return (
    <>
      {values.slice(0, 2).map((value, i) => {
        const input = {
          value,
          label: i ? t.upperValue : t.value,
          onChange: (value: Value) => onChange({ values: values.with(i, value) }),
        }
        return dated ? <DateInput key={i} {...input} /> : <PlainInput key={i} {...input} unit={unit} />
      })}
      {tag && isNumeric(tag) && values.length > 0 && <Spread tag={tag} draft={draft} onChange={onChange} />}
    </>
  )
}

interface InputProps {
  value: Value
  label: string
  onChange: (value: Value) => void
}

function PlainInput({ value, label, onChange, unit }: InputProps & { unit?: string }) {
  const t = useRuleMessages()
  if (value.kind === 'bool') {
    const options = [
      { value: 'true', label: t.yes },
      { value: 'false', label: t.no },
    ]
    return (
      <Select
        className="grow"
        aria-label={label}
        virtual={false}
        value={value.text}
        options={options}
        onChange={(text) => onChange({ ...value, text })}
      />
    )
  }
  return (
    <Input
      className="grow"
      aria-label={label}
      autoComplete="off"
      inputMode={value.kind === 'number' ? 'decimal' : undefined}
      status={value.text.length > 1 && !finished(value) ? 'error' : undefined}
      suffix={unit && <span className="muted small">{unit}</span>}
      value={value.text}
      onChange={(event) => onChange({ ...value, text: event.target.value })}
    />
  )
}

/** A day on the calendar, or one that moves with today. */
function DateInput({ value, label, onChange }: InputProps) {
  const t = useRuleMessages()
  const kind = value.kind !== 'today' ? 'date' : value.text.startsWith('-') ? 'ago' : 'ahead'
  const shown = kind === 'ago' ? value.text.slice(1) : value.text
  const set = (kind: string, text: string) =>
    onChange({ kind: kind === 'date' ? 'text' : 'today', text: kind === 'ago' ? `-${text}` : text })
  return (
    <div className="row date-input">
      <Input
        aria-label={label}
        type={kind !== 'date' ? 'number' : shown.length > 10 ? 'text' : 'date'}
        min={kind === 'date' ? undefined : 0}
        max={kind === 'date' ? '9999-12-31' : undefined}
        value={shown}
        onChange={(event) => set(kind, event.target.value)}
      />
      <Select
        aria-label={t.dateKind}
        popupMatchSelectWidth={false}
        virtual={false}
        value={kind}
        options={Object.entries(t.dateKinds).map(([value, label]) => ({ value, label }))}
        onChange={(next) => set(next, next === 'date' ? '' : kind === 'date' ? '7' : shown)}
      />
    </div>
  )
}
