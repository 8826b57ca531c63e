import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Select } from 'antd'
import { useState } from 'react'
import { api, ask } from '../api/client'
import { useFormat } from '../kit/format'
import { useSettled } from '../kit/settled'
import { isNumeric, type Tag } from '../tags/catalogue'
import { useRuleMessages } from './messages'
import type { Value } from './tree'

export function Counted({ name, count }: { name: string; count?: number }) {
  const format = useFormat()
  return (
    <span className="row">
      <span className="clip grow">{name}</span>
      <span className="muted small figure">{count !== undefined && format.count(count)}</span>
    </span>
  )
}

/** Any number of a tag's values, suggested with their counts. A pasted column becomes one value a line. */
export function ValueList({ tag, values, onChange }: { tag: Tag; values: Value[]; onChange: (values: Value[]) => void }) {
  const t = useRuleMessages()
  const [open, setOpen] = useState(false)
  const [typed, setTyped] = useState('')
  const text = useSettled(typed.trim())
  const found = useQuery({
    queryKey: ['values', tag.name, text],
    enabled: open,
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) =>
      ask(api.GET('/api/v1/tags/{name}/values', { params: { path: { name: tag.name }, query: { text, limit: 50 } }, signal })),
  })
  const wanted = typed.trim()
  const options: { value: string; count?: number }[] = (found.data?.values ?? [])
    .map(({ value, count }) => ({ value: String(value), count }))
    .filter(({ value }) => value.toLowerCase().includes(wanted.toLowerCase()))
  // A rule may name a value that no product has yet.
  if (wanted && !options.some(({ value }) => value === wanted)) options.push({ value: wanted })

  const set = (texts: string[]) => {
    const kind = isNumeric(tag) ? 'number' : tag.type === 'bool' ? 'bool' : 'text'
    const had = new Map(values.map((value) => [value.text, value]))
    setTyped('')
    onChange([...new Set(texts)].map((text) => had.get(text) ?? { kind, text }))
  }
  const chosen = values.map((value) => value.text)
  return (
    <div
      className="row grow"
      onPasteCapture={(event) => {
        const lines = event.clipboardData
          .getData('text')
          .split(/[\r\n\t]/)
          .map((line) => line.trim())
          .filter(Boolean)
        if (lines.length < 2) return
        event.preventDefault()
        event.stopPropagation()
        set([...chosen, ...lines])
      }}
    >
      <Select
        className="grow"
        mode="multiple"
        aria-label={t.value}
        placeholder={t.values}
        maxTagCount={4}
        virtual={false}
        popupMatchSelectWidth={300}
        showSearch={{ searchValue: typed, onSearch: setTyped, filterOption: false }}
        notFoundContent={found.error?.message ?? (found.isFetching ? '…' : t.noValues)}
        value={chosen}
        options={options}
        optionRender={({ data }) => <Counted name={data.value} count={data.count} />}
        onOpenChange={setOpen}
        onChange={set}
      />
    </div>
  )
}
