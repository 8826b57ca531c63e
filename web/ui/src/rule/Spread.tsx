import { useQuery } from '@tanstack/react-query'
import { Popover, Slider } from 'antd'
import { useState } from 'react'
import { closeOnLeaving } from '../kit/focus'
import { useFormat } from '../kit/format'
import { useSettled } from '../kit/settled'
import { labelOf, useCatalogue, type Tag } from '../tags/catalogue'
import { finished, type Draft } from './draft'
import { histogramQuery } from './histogram'
import { useRuleMessages } from './messages'
import { valueOf } from './tree'

/** A number's histogram with the condition's range lit. It opens into a slider over the same bars. */
export function Spread({ tag, draft, onChange }: { tag: Tag; draft: Draft; onChange: (change: Partial<Draft>) => void }) {
  const t = useRuleMessages()
  const format = useFormat()
  const [open, setOpen] = useState(false)
  const [button, setButton] = useState<HTMLElement | null>(null)
  const close = () => {
    setOpen(false)
    button?.focus()
  }
  const { data } = useQuery(histogramQuery(useSettled(tag), useCatalogue().day))
  if (!data?.counts.length) return <span className="spread" />
  const { edges, counts } = data
  const [first, second] = draft.values.map((value) => (finished(value) ? Number(finished(value)?.text) : undefined))
  const low = (draft.op.startsWith('<') ? undefined : first) ?? -Infinity
  const high = (draft.op.startsWith('>') ? undefined : draft.op === 'between' ? second : first) ?? Infinity
  const from = Math.min(
    counts.length - 1,
    Math.max(
      0,
      edges.findLastIndex((edge) => edge <= low),
    ),
  )
  const to = Math.max(from + 1, edges.findLastIndex((edge) => edge < high) + 1)
  const tallest = Math.max(1, ...counts)
  const bars = counts.map((count, i) => (
    <span
      key={i}
      data-lit={(i >= from && i < to) !== draft.not}
      style={{ height: `${100 * Math.sqrt(count / tallest)}%` }}
      title={format.count(count)}
    />
  ))

  const slide = ([from = 0, to = 0]: number[]) => {
    const [low, high] = [valueOf(edges[from]), valueOf(edges[to])]
    if (to === counts.length)
      onChange(from === 0 ? { op: '>=', values: [{ kind: 'number', text: '' }] } : { op: '>=', values: [low] })
    else onChange(from === 0 ? { op: '<=', values: [high] } : { op: 'between', values: [low, high] })
  }
  const marks = [0, Math.floor(counts.length / 2), counts.length]
  const panel = (
    <div className="spread-panel" onKeyDown={(event) => closeOnLeaving(event, close)}>
      <div className="bars">{bars}</div>
      <Slider
        range
        max={counts.length}
        value={[from, Math.min(to, counts.length)]}
        marks={Object.fromEntries(marks.map((i) => [i, format.number(edges[i] ?? 0) + (i === counts.length ? '+' : '')]))}
        ariaLabelForHandle={[t.value, t.upperValue]}
        ariaValueTextFormatterForHandle={(i) => String(edges[i])}
        tooltip={{ formatter: (i) => format.number(edges[i ?? 0] ?? 0) }}
        onChange={slide}
      />
    </div>
  )
  const label = t.spread(labelOf(tag))
  return (
    <Popover
      open={open}
      onOpenChange={setOpen}
      trigger="click"
      placement="bottomRight"
      arrow={false}
      destroyOnHidden
      content={panel}
      getPopupContainer={(button) => button.parentElement ?? document.body}
    >
      <button ref={setButton} type="button" className="plain spread bars" aria-label={label} title={label} aria-expanded={open}>
        {bars}
      </button>
    </Popover>
  )
}
