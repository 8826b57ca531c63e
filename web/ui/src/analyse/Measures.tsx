import { CloseOutlined, FilterOutlined, PlusOutlined } from '@ant-design/icons'
import { Button, Checkbox, Input, InputNumber, Select } from 'antd'
import { useState } from 'react'
import { isNumeric } from '../tags/catalogue'
import { TagPicker } from '../tags/TagPicker'
import { Conditions } from './Conditions'
import { divides, fits, functions, isUnnamed, named, percentOf, replaced, type Fn, type Measure } from './measures'
import { useAnalyseMessages } from './messages'
import type { Props } from './state'
import { useWords } from './words'

const mostMeasures = 32

export function Measures(props: Props) {
  const t = useAnalyseMessages().measures
  const { state, subject, change } = props
  const { measures } = state
  const add = () => {
    const numbers = subject.fields.filter((field) => isNumeric(field) && !measures.some(({ of }) => of === field.name))
    const field = numbers.find((field) => field.column && field.type !== 'int') ?? numbers[0]
    const measure = field ? { fn: field.column ? ('sum' as const) : ('avg' as const), of: field.name } : { fn: 'count' as const }
    change({ measures: [...measures, named(measure, [...state.by, ...measures.map(({ name }) => name)])] })
  }
  return (
    <div className="stack">
      <div className="row">
        <h2 className="grow">{t.title}</h2>
        {measures.length < mostMeasures && (
          <Button type="link" size="small" icon={<PlusOutlined aria-hidden />} onClick={add}>
            {t.add}
          </Button>
        )}
      </div>
      {measures.map((measure, i) => (
        <OneMeasure key={`${state.source} ${i}`} {...props} measure={measure} number={i + 1} />
      ))}
      {measures.some(({ fn }) => fn === 'count_distinct') && subject.source && (
        <Checkbox checked={state.approximate} onChange={(event) => change({ approximate: event.target.checked })}>
          {t.approximate}
        </Checkbox>
      )}
    </div>
  )
}

function OneMeasure({ measure, number, state, subject, change }: Props & { measure: Measure; number: number }) {
  const t = useAnalyseMessages().measures
  const words = useWords(subject, state.measures)
  const [filtering, setFiltering] = useState(false)
  const [typed, setTyped] = useState<string>()
  const { fn, name } = measure
  const others = state.measures.filter((other) => other !== measure)
  const operands = others.filter((other) => other.fn !== 'ratio')

  const put = (next?: Measure, typing?: boolean) => {
    const follow = (entry: string) =>
      entry === name ? (next?.name ?? '') : entry === `-${name}` ? (next ? `-${next.name}` : '') : entry
    change({ measures: replaced(state.measures, name, next), sort: state.sort.map(follow), plot: follow(state.plot) }, { typing })
  }
  const edit = (part: Partial<Measure>, typing?: boolean) =>
    put(
      named({ ...measure, name: isUnnamed(measure) ? '' : name, ...part }, [...state.by, ...others.map((other) => other.name)]),
      typing,
    )
  const setFn = (fn: Fn) => {
    const blank = { fn, of: undefined, per: undefined, p: undefined }
    if (fn === 'ratio') return edit({ ...blank, of: operands.at(-1)?.name, per: operands[0]?.name, where: undefined })
    const had = measure.fn === 'ratio' ? undefined : subject.find(measure.of ?? '')
    const field = [had, ...subject.fields].find((field) => field && fits(fn, field.type))
    edit({ ...blank, of: fn === 'count' ? undefined : field?.name, p: fn === 'percentile' ? 0.5 : undefined })
  }
  const possible = (fn: Fn) =>
    fn === 'ratio'
      ? operands.length > 1 && !others.some((other) => divides(other, name))
      : fn === 'count' || subject.fields.some((field) => fits(fn, field.type))
  const rename = () => {
    if (typed !== undefined) edit({ name: typed })
    setTyped(undefined)
  }
  const operand = (side: 'of' | 'per') => (
    <Select
      className="grow"
      aria-label={t.sides[side]}
      virtual={false}
      popupMatchSelectWidth={false}
      value={measure[side]}
      options={operands.map((other) => ({ value: other.name, label: words.measure(other) }))}
      onChange={(name) => edit({ [side]: name })}
    />
  )
  const iconButton = (label: string) => ({ type: 'text', size: 'small', 'aria-label': label, title: label }) as const
  return (
    <div className="measure" role="group" aria-label={t.one(number)}>
      <div className="row" style={{ gap: 0 }}>
        <Input
          className="grow measure-name"
          variant="borderless"
          size="small"
          aria-label={t.name}
          title={t.rename}
          maxLength={100}
          placeholder={words.measure(measure)}
          value={typed ?? (isUnnamed(measure) ? '' : name)}
          onChange={(event) => setTyped(event.target.value)}
          onBlur={rename}
          onPressEnter={rename}
        />
        {fn !== 'ratio' && !measure.where && (
          <Button
            {...iconButton(t.filter)}
            aria-expanded={filtering}
            icon={<FilterOutlined />}
            onClick={() => setFiltering(!filtering)}
          />
        )}
        {replaced(state.measures, name).length > 0 && (
          <Button {...iconButton(t.remove)} icon={<CloseOutlined />} onClick={() => put()} />
        )}
      </div>
      <div className="row">
        <Select
          className={fn === 'ratio' ? 'grow' : 'measure-fn'}
          aria-label={t.fn}
          virtual={false}
          popupMatchSelectWidth={false}
          value={fn}
          options={functions.map((value) => ({
            value,
            label: t.functions[value],
            disabled: value !== fn && !possible(value),
            title: value === 'ratio' ? t.ratioNeeds : undefined,
          }))}
          onChange={setFn}
        />
        {fn !== 'ratio' && (
          <div className="grow">
            <TagPicker
              tags={subject.fields}
              only={(field) => fits(fn, field.type)}
              value={measure.of ?? words.rows}
              button={{ block: true }}
              onPick={(field) => edit({ of: field.name })}
            />
          </div>
        )}
        {fn === 'count' && measure.of && (
          <Button {...iconButton(t.countAll)} icon={<CloseOutlined />} onClick={() => setFn('count')} />
        )}
      </div>
      {fn === 'percentile' && (
        <InputNumber
          aria-label={t.functions.percentile}
          min={0}
          max={100}
          suffix="%"
          controls={false}
          value={percentOf(measure)}
          onChange={(percent) => percent !== null && edit({ p: Number((percent / 100).toFixed(8)) }, true)}
        />
      )}
      {fn === 'ratio' && (
        <div className="row">
          {operand('of')}÷{operand('per')}
        </div>
      )}
      {fn !== 'ratio' && (filtering || measure.where) && (
        <Conditions
          label={t.where}
          source={state.source}
          fields={subject.fields}
          value={measure.where ?? ''}
          onChange={(where) => edit({ where: where || undefined })}
        />
      )}
    </div>
  )
}
