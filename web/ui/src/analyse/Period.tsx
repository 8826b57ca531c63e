import { Input, Select } from 'antd'
import { useAnalyseMessages } from './messages'
import { grains, presets, rangeOf, spanOf } from './periods'
import type { Props } from './state'

const plain = { virtual: false, popupMatchSelectWidth: false }

/** The days, their steps, and what to compare them with. */
export function Period({ state, subject, change }: Props) {
  const { period: t, steps } = useAnalyseMessages()
  const span = spanOf(state.range, subject.latest)
  const preset = presets.find((preset) => preset === state.range)
  const fixed = { from: span.from ?? subject.source?.first ?? subject.latest, to: span.to ?? subject.latest }
  const day = (end: 'from' | 'to') => (
    <Input
      type="date"
      className="period-day"
      aria-label={t[end]}
      max="9999-12-31"
      value={span[end] ?? ''}
      onChange={(event) => change({ range: rangeOf({ ...span, [end]: event.target.value }) }, { typing: true })}
    />
  )
  return (
    <>
      <Select
        {...plain}
        aria-label={t.range}
        value={preset ?? 'custom'}
        options={[...presets, 'custom' as const].map((value) => ({ value, label: t.ranges[value] }))}
        onChange={(range) => change({ range: range === 'custom' ? rangeOf(fixed) : range })}
      />
      {!preset && (
        <span className="row" style={{ gap: 4 }}>
          {day('from')}–{day('to')}
        </span>
      )}
      <Select
        {...plain}
        aria-label={t.grain}
        value={state.grain}
        options={[{ value: '', label: t.whole }, ...grains.map((value) => ({ value, label: steps[value] }))]}
        onChange={(grain) => change({ grain })}
      />
      {span.from && span.to && (
        <Select
          {...plain}
          aria-label={t.compare}
          value={state.compare}
          options={Object.entries(t.comparisons).map(([value, label]) => ({ value, label }))}
          onChange={(compare) => change({ compare })}
        />
      )}
    </>
  )
}
