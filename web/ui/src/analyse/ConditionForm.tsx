import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query'
import { Button, Input, Select } from 'antd'
import { useState } from 'react'
import { api, ask } from '../api/client'
import { useSettled } from '../kit/settled'
import { print, test, type Tree } from '../rule/tree'
import { Counted } from '../rule/ValueList'
import { isDated, isNumeric, labelOf } from '../tags/catalogue'
import { useAnalyseMessages } from './messages'
import { products, type Field } from './subject'

type Operator = keyof ReturnType<typeof useAnalyseMessages>['operators']

function operatorsOf(field: Field): Operator[] {
  if (field.type === 'bool') return ['yes', 'no', 'missing', 'present']
  if (isNumeric(field) || isDated(field)) return ['>=', '>', '<=', '<', '=', '!=', 'missing', 'present']
  return field.type === 'list' ? ['any', 'none', 'missing', 'present'] : ['any', 'none', 'contains', 'missing', 'present']
}

const not = (tree: Tree): Tree => ({ ...tree, not: true })

function treeOf(field: Field, op: Operator, values: string[]): Tree {
  const { name, type } = field
  const among = test(name, type === 'list' ? 'has any' : values.length === 1 ? '=' : 'in', ...values)
  const missing = test(name, 'is missing')
  const whole: Partial<Record<Operator, Tree>> = {
    yes: test(name, '=', true),
    no: test(name, '=', false),
    any: among,
    none: not(among),
    missing,
    present: not(missing),
  }
  return whole[op] ?? { ...test(name, op), values: values.map((text) => ({ kind: isNumeric(field) ? 'number' : 'text', text })) }
}

interface Props {
  field: Field
  source?: string
  add: (condition: Tree) => Promise<void>
  close: () => void
}

/** Asks for the rest of a condition on a field. */
export function ConditionForm({ field, source, add, close }: Props) {
  const { filters: t, operators: names } = useAnalyseMessages()
  const operators = operatorsOf(field)
  const [op, setOp] = useState(operators[0] ?? '=')
  const [values, setValues] = useState<string[]>([])
  const adding = useMutation({ mutationFn: () => add(treeOf(field, op, values)), onSuccess: close })
  const takes = op === 'any' || op === 'none' ? 'list' : ['yes', 'no', 'missing', 'present'].includes(op) ? 'nothing' : 'one'
  return (
    <form
      className="stack condition-form"
      aria-label={labelOf(field)}
      onSubmit={(event) => {
        event.preventDefault()
        adding.mutate()
      }}
    >
      <div className="row">
        <b className="grow clip">{labelOf(field)}</b>
        <Select
          aria-label={t.operator}
          virtual={false}
          popupMatchSelectWidth={false}
          value={op}
          options={operators.map((value) => ({ value, label: names[value] }))}
          onChange={(next) => {
            if (next === 'contains') setValues(values.slice(0, 1))
            setOp(next)
          }}
        />
      </div>
      {takes === 'list' && <Values field={field} source={source} values={values} onChange={setValues} />}
      {takes === 'one' && (
        <Input
          aria-label={t.value}
          required
          autoFocus
          {...(isNumeric(field) ? { type: 'number', step: 'any' } : isDated(field) && { type: 'date', max: '9999-12-31' })}
          value={values[0] ?? ''}
          onChange={(event) => setValues([event.target.value])}
        />
      )}
      {adding.error && (
        <p role="alert" className="bad small">
          {adding.error.message}
        </p>
      )}
      <div className="row">
        <Button size="small" htmlType="submit" loading={adding.isPending} disabled={takes === 'list' && values.length === 0}>
          {t.apply}
        </Button>
        <Button size="small" type="text" onClick={close}>
          {t.cancel}
        </Button>
      </div>
    </form>
  )
}

/** Suggests a field's commonest values among those that hold what is typed. */
function Values({
  field,
  source,
  values,
  onChange,
}: Pick<Props, 'field' | 'source'> & { values: string[]; onChange: (values: string[]) => void }) {
  const t = useAnalyseMessages().filters
  const [typed, setTyped] = useState('')
  const text = useSettled(typed.trim(), 200)
  const found = useQuery({
    queryKey: ['values', source, field.name, text],
    placeholderData: keepPreviousData,
    queryFn: async ({ signal }) => {
      const name = field.bare
      if (!field.column)
        return (
          await ask(api.GET('/api/v1/tags/{name}/values', { params: { path: { name }, query: { text, limit: 50 } }, signal }))
        ).values
      const where = text && field.type === 'string' ? (await print(test(name, 'contains', text))).text : undefined
      const body = {
        source,
        where,
        dimensions: [`${source ?? products}.${name}`],
        measures: [{ name: '_count', fn: 'count' }],
        sort: ['-_count'],
        limit: 50,
      }
      const { rows, columns } = await ask(api.POST('/api/v1/query', { body, signal }))
      return rows?.map((row) => ({ value: row[columns?.[0] ?? ''], count: Number(row._count) }))
    },
  })
  const wanted = typed.trim()
  const options: { value: string; count?: number }[] = (found.data ?? [])
    .flatMap(({ value, count }) => (value == null ? [] : { value: String(value), count }))
    .filter(({ value }) => value.toLowerCase().includes(wanted.toLowerCase()))
  if (wanted && !options.some(({ value }) => value === wanted)) options.push({ value: wanted })
  return (
    <Select
      mode="multiple"
      aria-label={t.value}
      placeholder={t.choose}
      autoFocus
      virtual={false}
      loading={found.isFetching}
      showSearch={{ filterOption: false, searchValue: typed, onSearch: setTyped }}
      value={values}
      options={options}
      optionRender={({ data }) => <Counted name={data.value} count={data.count} />}
      onChange={(values) => {
        setTyped('')
        onChange(values)
      }}
    />
  )
}
