import { acceptCompletion, autocompletion, startCompletion, type CompletionContext } from '@codemirror/autocomplete'
import { history, historyKeymap, standardKeymap } from '@codemirror/commands'
import { Compartment, EditorState, Transaction } from '@codemirror/state'
import { Decoration, EditorView, keymap, MatchDecorator, placeholder, tooltips, ViewPlugin } from '@codemirror/view'
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from 'react'
import { api } from '../api/client'
import { useRuleMessages } from './messages'
import { indexAt } from './tree'

interface Props {
  text: string
  fault?: { offset: number; length: number }
  onChange: (text: string) => void
}

const [faultMark, labelling] = [new Compartment(), new Compartment()]

/** A rule's text, with completion and its fault underlined. */
export function RuleText({ text, fault, onChange }: Props) {
  const t = useRuleMessages()
  const box = useRef<HTMLDivElement>(null)
  const editor = useRef<EditorView>(null)
  const typed = useEffectEvent(onChange)

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: box.current ?? undefined,
      extensions: [
        history(),
        keymap.of([{ key: 'Tab', run: acceptCompletion }, ...standardKeymap, ...historyKeymap]),
        autocompletion({ override: [complete], icons: false, activateOnTypingDelay: 40 }),
        tooltips({ position: 'fixed' }),
        EditorView.lineWrapping,
        colouring,
        faultMark.of([]),
        labelling.of([]),
        EditorView.updateListener.of(({ transactions, state }) => {
          if (transactions.some((step) => step.docChanged && !step.annotation(Transaction.remote))) typed(state.doc.toString())
        }),
      ],
    })
    editor.current = view
    return () => view.destroy()
  }, [])

  useEffect(() => {
    const named = [
      EditorView.contentAttributes.of({ 'aria-label': t.text, tabindex: '0' }),
      placeholder(t.example),
      EditorState.phrases.of({ Completions: t.text }),
    ]
    editor.current?.dispatch({ effects: labelling.reconfigure(named) })
  }, [t])

  // Any later, and a keystroke could come between the render and this, and be undone.
  useLayoutEffect(() => {
    const view = editor.current
    if (!view || view.state.doc.toString() === text) return
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, annotations: Transaction.remote.of(true) })
  }, [text])

  useEffect(() => {
    const view = editor.current
    if (!view) return
    const text = view.state.doc.toString()
    // What is lacking at the end is shown on the last character before it.
    const to = fault ? (fault.length ? indexAt(text, fault.offset + fault.length) : text.trimEnd().length) : 0
    const from = fault ? Math.min(indexAt(text, fault.offset), to - 1) : 0
    const marks = Decoration.set(to > 0 ? Decoration.mark({ class: 'rule-underline' }).range(from, to) : [])
    view.dispatch({ effects: faultMark.reconfigure(EditorView.decorations.of(marks)) })
  }, [fault, text])

  return <div ref={box} className="rule-text" data-faulty={fault !== undefined} />
}

async function complete({ state, pos, explicit }: CompletionContext) {
  const text = state.sliceDoc(0, pos)
  if (text.length > 20_000 || (!explicit && text.endsWith(')'))) return null
  const { data } = await api.POST('/api/v1/rules/complete', { body: { text } })
  if (!data) return null
  return {
    from: indexAt(text, data.offset),
    filter: false,
    options: data.options.map(({ text: label, kind, ...more }) => ({
      label,
      detail: more.label ?? more.count?.toLocaleString(),
      apply(view: EditorView, _: unknown, from: number, to: number) {
        const spaced = kind === 'word' && /[^\s(]/.test(view.state.sliceDoc(from - 1, from))
        const insert = (spaced ? ' ' : '') + label + (label.endsWith('(') || kind === 'value' ? '' : ' ')
        view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length } })
        startCompletion(view)
      },
    })),
  }
}

// Colour is only a reading aid, so a pattern will do; the server says what the text means.
const words = new MatchDecorator({
  regexp:
    /(`[^`]*`)|('[^']*'?|\b(?:\d[\d.]*|true|false|today)\b)|\b(?:and|or|not|in|pool|on|between|contains|starts|ends|with|has|any|all|none|within|days?|is|missing)\b/gi,
  decoration: ([, name, value]) => (name ? null : Decoration.mark({ class: value ? 'good' : 'accent' })),
})

const colouring = ViewPlugin.define(
  (view) => ({
    marks: words.createDeco(view),
    update(update) {
      this.marks = words.updateDeco(update, this.marks)
    },
  }),
  { decorations: (plugin) => plugin.marks },
)
