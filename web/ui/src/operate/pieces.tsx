import { useMutation } from '@tanstack/react-query'
import { App, Button, Select } from 'antd'
import { useState, type ReactNode } from 'react'
import { queries } from '../api/client'
import { useFormat } from '../kit/format'
import { useUnits } from './units'
import './operate.css'

/** A row of named figures. */
export function Facts({ of }: { of: ([string, ReactNode] | false | undefined)[] }) {
  return (
    <dl className="facts">
      {of.map(
        (fact) =>
          fact && (
            <div key={fact[0]}>
              <dt>{fact[0]}</dt>
              <dd>{fact[1]}</dd>
            </div>
          ),
      )}
    </dl>
  )
}

/** What needs attention. With no lines it is nothing. */
export function Notice({ tone, title, lines }: { tone: 'warn' | 'bad'; title: string; lines?: (string | undefined)[] | null }) {
  if (!lines?.some(Boolean)) return null
  return (
    <div className={`notice ${tone}`}>
      <b>{title}</b>
      {lines.map((line, i) => line && <p key={i}>{line}</p>)}
    </div>
  )
}

/** How long ago or ahead, with the moment itself on hover. */
export function When({ time }: { time?: string }) {
  const [format, units] = [useFormat(), useUnits()]
  if (!time) return '—'
  return (
    <time dateTime={time} title={format.moment(time)}>
      {units.relative(time)}
    </time>
  )
}

/** A count that is coloured only if there are any. */
export function Trouble({ count }: { count: number }) {
  return <span className={count ? 'warn' : undefined}>{useFormat().count(count)}</span>
}

export const inRow = { type: 'link', size: 'small' } as const

/** A button in a table's row that acts without asking. */
export function Act({ label, act }: { label: string; act: () => Promise<unknown> }) {
  const { message } = App.useApp()
  const acting = useMutation({
    mutationFn: act,
    onSuccess: () => void queries.invalidateQueries(),
    onError: (error) => void message.error(error.message),
  })
  return (
    <Button {...inRow} loading={acting.isPending} onClick={() => acting.mutate()}>
      {label}
    </Button>
  )
}

interface ChoiceProps {
  name: string
  label: string
  options: readonly (string | { value: string; label: string })[]
  /** A list makes it a choice of several. */
  initial: string | string[]
  placeholder?: string
}

/** A select that a form reads by its name. */
export function Choice({ name, label, options, initial, placeholder }: ChoiceProps) {
  const [value, setValue] = useState(initial)
  return (
    <div className="field">
      <span aria-hidden>{label}</span>
      <Select
        aria-label={label}
        mode={Array.isArray(initial) ? 'multiple' : undefined}
        virtual={false}
        placeholder={placeholder}
        options={options.map((option) => (typeof option === 'string' ? { value: option, label: option } : option))}
        value={value}
        onChange={setValue}
      />
      {[value].flat().map((one) => (
        <input key={one} type="hidden" name={name} value={one} />
      ))}
    </div>
  )
}
