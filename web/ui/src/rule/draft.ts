import { isDated, isNumeric, type Tag } from '../tags/catalogue'
import type { Tree, Value } from './tree'

/** A part of a rule in the builder, where it may still lack its values. */
export interface Draft {
  id: string
  kind: Tree['kind']
  not: boolean
  tag: string
  op: string
  values: Value[]
  parts: Draft[]
}

let made = 0

export const fresh = (draft: Partial<Draft>): Draft => ({
  id: `new${made++}`,
  kind: 'all',
  not: false,
  tag: '',
  op: '',
  values: [],
  parts: [],
  ...draft,
})

export const isGroup = (draft: Draft) => draft.kind === 'all' || draft.kind === 'any'

/** Ids go by place, so that typing in the text keeps the builder's inputs. */
export function draftOf(tree: Tree, id = ''): Draft {
  const draft = fresh({
    id,
    kind: tree.kind,
    not: tree.not ?? false,
    tag: tree.tag ?? '',
    op: tree.op ?? '',
    values: tree.values ?? [],
  })
  draft.parts = (tree.parts ?? []).map((part, i) => draftOf(part, `${id}.${i}`))
  const opposite = { '!=': '=', 'has none': 'has any' }[draft.op]
  return opposite ? { ...draft, op: opposite, not: !draft.not } : draft
}

export const takesList = (op: string) => op === 'in' || op.startsWith('has ')

/** How many values an operator takes; for a list, the least. */
const arity = (op: string) => (op === '' || op === 'is missing' ? 0 : op === 'between' ? 2 : 1)

/** The value as a rule can hold it, or undefined while it is half typed. */
export function finished(value?: Value): Value | undefined {
  if (value?.kind !== 'number' && value?.kind !== 'today') return value?.text ? value : undefined
  const text = value.text
    .normalize('NFKC')
    .trim()
    .replace(/\.$/, '')
    .replace(/^(-?)\./, '$10.')
  return (value.kind === 'today' ? /^-?\d{1,7}$/ : /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i).test(text) ? { ...value, text } : undefined
}

/** The rule that a draft stands for so far: unfinished conditions and empty groups are left out. */
export function treeOf(draft: Draft): Tree | undefined {
  const { kind, not, tag } = draft
  if (isGroup(draft)) {
    const parts = draft.parts.flatMap((part) => treeOf(part) ?? [])
    return parts.length ? { kind, not, parts } : undefined
  }
  const values = draft.values.flatMap((value) => finished(value) ?? [])
  if (kind === 'pool') return finished(draft.values[0]) && { kind, not, values }
  if (values.length < arity(draft.op)) return undefined
  const op = draft.op === 'in' && values.length === 1 ? '=' : draft.op
  const negated = not ? { '=': '!=', 'has any': 'has none' }[op] : undefined
  return { kind, tag, values, op: negated ?? op, not: not && !negated }
}

/** What the builder offers for a tag, usual first. A leading "not " negates. */
export function operatorsFor(tag?: Tag): string[] {
  const ordered = ['>', '<', '=', 'not =']
  const own = isNumeric(tag)
    ? ['>=', '<=', 'between', ...ordered, 'not between', 'in']
    : isDated(tag)
      ? ['within', 'not within', '>=', '<=', 'between', ...ordered]
      : tag?.type === 'bool'
        ? ['', 'not ', '=']
        : tag?.type === 'list'
          ? ['has any', 'has all', 'not has any']
          : ['in', 'not in', 'contains', 'not contains', 'starts with', 'ends with']
  return [...own, 'is missing', 'not is missing']
}

function blankValue(op: string, tag?: Tag): Value {
  if (op === 'within' || isNumeric(tag)) return { kind: 'number', text: '' }
  return tag?.type === 'bool' ? { kind: 'bool', text: 'true' } : { kind: 'text', text: '' }
}

/** Changes the operator to one from operatorsFor, and keeps the values that still mean the same. */
export function withOperator(draft: Draft, operator: string, tag?: Tag): Draft {
  const op = operator.replace(/^not /, '')
  const kept = (op === 'within') === (draft.op === 'within') ? draft.values : []
  const values = takesList(op)
    ? kept.filter(finished)
    : Array.from({ length: arity(op) }, (_, i) => kept[i] ?? blankValue(op, tag))
  return { ...draft, op, not: op !== operator, values }
}

export function conditionOn(tag: Tag, isTitle: boolean): Draft {
  return withOperator(fresh({ kind: 'test', tag: tag.name }), isTitle ? 'contains' : (operatorsFor(tag)[0] ?? ''), tag)
}
