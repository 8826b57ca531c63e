import { startTransition, useCallback, useEffect, useEffectEvent, useLayoutEffect, useRef, useState, type ReactNode } from 'react'
import type { Schemas } from '../api/client'
import { Loading } from '../kit/states'
import { draftOf, fresh, treeOf, type Draft } from './draft'
import { Group } from './Group'
import { useRuleMessages } from './messages'
import { FunnelContext, type Funnel } from './Remaining'
import { RuleText } from './RuleText'
import { faultOf, parse, print } from './tree'
import './rule.css'

type Fault = { error: Error; offset: number; length: number }

interface Props {
  value: string
  /** Called only with rules that have no fault. It must change `value` at once. `typing` says that a key made the edit. */
  onChange: (rule: string, typing: boolean) => void
  /** Says when the editor shows a faulty rule, so that `value` is not what the user sees. */
  onFault?: (faulty: boolean) => void
  /** Shows, beside each top-level condition, how many products are left. */
  funnel?: Funnel
  /** Stands above the text. */
  aside?: ReactNode
}

/** The visual builder and the rule's text, each following the other. The server parses and prints. */
export function RuleEditor({ value, onChange, onFault, funnel, aside }: Props) {
  const t = useRuleMessages()
  const [text, setText] = useState(value)
  const [draft, setDraft] = useState(() => (value ? undefined : fresh({})))
  const [fault, setFault] = useState<Fault>()
  const known = useRef<string>(undefined)
  const turn = useRef(0)
  const latest = useRef({ draft, onChange })
  useLayoutEffect(() => {
    latest.current = { draft, onChange }
  })

  /** Acts on an answer, unless there has been an edit since it was asked for. */
  const follow = useCallback(async (asking: Promise<Schemas['CheckedRule']>, source: 'text' | 'builder' | 'outside') => {
    const mine = ++turn.current
    const typing = window.event?.type === 'input' || source === 'text'
    try {
      const checked = await asking
      const { text, tree, fault } = checked
      if (mine !== turn.current) return
      setFault(fault && { ...fault, error: faultOf(checked) })
      if (source === 'builder') setText(text)
      else if (tree) startTransition(() => setDraft(draftOf(tree)))
      if (fault || source === 'outside') return
      known.current = text
      latest.current.onChange(text, typing)
    } catch (error) {
      if (mine === turn.current) setFault({ error: error as Error, offset: 0, length: 0 })
    }
  }, [])

  useEffect(() => {
    if (value === known.current) return
    known.current = value
    setText(value)
    void follow(parse(value), 'outside')
  }, [value, follow])

  const report = useEffectEvent((faulty: boolean) => onFault?.(faulty))
  useEffect(() => report(fault !== undefined), [fault])

  const edit = useCallback(
    (_: string, change: (draft: Draft) => Draft | undefined) => {
      const next = (latest.current.draft = change(latest.current.draft ?? fresh({})) ?? fresh({}))
      void follow(print(treeOf(next) ?? { kind: 'all' }), 'builder')
      setDraft(next)
    },
    [follow],
  )

  return (
    <div className="rule-editor">
      <div className="rule-builder">
        <FunnelContext value={fault ? undefined : funnel}>
          {draft ? <Group draft={draft} edit={edit} root /> : !fault && <Loading rows={3} />}
        </FunnelContext>
      </div>
      <div className="rule-side stack">
        {aside}
        <div className="field">
          <div className="row small muted">
            <span className="grow">{t.text}</span>
            <span className="hint">{t.textHint}</span>
          </div>
          <RuleText
            text={text}
            fault={fault}
            onChange={(text) => {
              setText(text)
              void follow(parse(text), 'text')
            }}
          />
          <p role="alert" className="bad small rule-fault">
            {fault?.error.message}
          </p>
        </div>
      </div>
    </div>
  )
}
