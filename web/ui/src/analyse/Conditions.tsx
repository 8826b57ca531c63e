import { CloseOutlined, CodeOutlined, PlusOutlined } from '@ant-design/icons'
import { useQuery } from '@tanstack/react-query'
import { App, Button, Input } from 'antd'
import { useRef, useState, type ReactNode } from 'react'
import { Ask } from '../kit/Ask'
import { conditionsOf, print, type Tree } from '../rule/tree'
import { TagPicker } from '../tags/TagPicker'
import { ConditionForm } from './ConditionForm'
import { useAnalyseMessages } from './messages'
import type { Field } from './subject'

interface Props {
  label: string
  value: string
  onChange: (rule: string) => void
  fields: Field[]
  /** Where to find a field's values. */
  source?: string
  children?: ReactNode
}

/** A rule's top-level conditions, each with its text. The server checks names only against tags, so that is left to the query. */
async function partsOf(rule: string): Promise<{ tree: Tree; text: string }[]> {
  const parts = await conditionsOf(rule)
  return Promise.all(parts.map(async (tree) => ({ tree, text: (await print(tree)).text })))
}

/** A rule over any fields, as a list of conditions that must all hold. */
export function Conditions({ label, value, onChange, fields, source, children }: Props) {
  const t = useAnalyseMessages().filters
  const { message } = App.useApp()
  const [adding, setAdding] = useState<Field>()
  const heading = useRef<HTMLDivElement>(null)
  // What had the focus is about to go.
  const refocus = () => heading.current?.querySelector<HTMLElement>('[aria-haspopup=listbox]')?.focus()
  const parts = useQuery({ queryKey: ['conditions', value], queryFn: () => partsOf(value), staleTime: Infinity, retry: false })
  const write = async (edit: (trees: Tree[]) => Tree[]) => {
    const trees = edit((await partsOf(value)).map((part) => part.tree))
    onChange(trees.length ? (await print({ kind: 'all', parts: trees })).text : '')
  }
  const remove = (i: number) => write((trees) => trees.toSpliced(i, 1)).catch((error: Error) => message.error(error.message))
  const shown = parts.data ?? (value ? [{ text: value }] : [])
  return (
    <div className="conditions" role="group" aria-label={label}>
      <div ref={heading} className="row" style={{ gap: 0 }}>
        <span className="grow clip muted">{label}</span>
        {children}
        <Ask
          label={t.asText}
          title={label}
          ok={t.apply}
          button={{ type: 'text', size: 'small', icon: <CodeOutlined />, 'aria-label': t.asText, title: t.asText }}
          act={({ text }) => partsOf(text('rule')).then(() => onChange(text('rule').trim()))}
        >
          <Input.TextArea
            name="rule"
            aria-label={label}
            rows={4}
            defaultValue={value}
            spellCheck={false}
            autoFocus
            style={{ fontFamily: 'var(--mono)' }}
          />
          <p className="muted small">
            {t.textAbout(
              fields
                .slice(0, 12)
                .map((field) => field.name)
                .join(', '),
            )}
          </p>
        </Ask>
        <TagPicker
          tags={fields}
          button={{ type: 'text', size: 'small', title: t.add }}
          onPick={({ name }) => setAdding(fields.find((field) => field.name === name))}
        >
          <PlusOutlined aria-hidden />
          <span className="unseen">{t.add}</span>
        </TagPicker>
      </div>
      {shown.map(({ text }, i) => (
        <div key={i} className="row condition-chip">
          <span className="grow">{text}</span>
          <Button
            type="text"
            size="small"
            aria-label={t.remove(text)}
            icon={<CloseOutlined />}
            onClick={() => {
              refocus()
              if (parts.data) void remove(i)
              else onChange('')
            }}
          />
        </div>
      ))}
      {adding && (
        <ConditionForm
          key={adding.name}
          field={adding}
          source={source}
          add={(tree) => write((trees) => [...trees, tree])}
          close={() => {
            refocus()
            setAdding(undefined)
          }}
        />
      )}
    </div>
  )
}
