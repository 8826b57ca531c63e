import { api, ApiError, ask, type Schemas } from '../api/client'

export type Tree = Schemas['Tree']
export type Value = Schemas['TreeValue']

export const parse = (text: string) => ask(api.POST('/api/v1/rules/parse', { body: { text } }))
export const print = (tree: Tree) => ask(api.POST('/api/v1/rules/print', { body: tree }))

/** A checked rule's fault, as the refusal that a query would get. */
export const faultOf = ({ fault, reason }: Schemas['CheckedRule']) =>
  new ApiError({ type: 'about:blank', title: '', status: 400, detail: fault?.message ?? '', reason })

/** The conditions that a rule joins by `and`. */
export async function conditionsOf(rule: string): Promise<Tree[]> {
  if (!rule.trim()) return []
  const checked = await parse(rule)
  if (!checked.tree) throw faultOf(checked)
  return checked.tree.kind === 'all' ? (checked.tree.parts ?? []) : [checked.tree]
}

/** A value from an answer, as a rule has it. */
export function valueOf(value: unknown): Value {
  return { kind: typeof value === 'number' ? 'number' : typeof value === 'boolean' ? 'bool' : 'text', text: String(value) }
}

export const test = (tag: string, op: string, ...values: unknown[]): Tree => ({
  kind: 'test',
  tag,
  op,
  values: values.map(valueOf),
})

/** Holds for a pool's members, now or on a day. */
export const inPool = (pool: string, day?: string): Tree => ({ kind: 'pool', values: (day ? [pool, day] : [pool]).map(valueOf) })

/** Holds for the products in one group of a breakdown; null is the group that lacks the tag. */
export function having(tag: { name: string; type: string }, value: unknown): Tree {
  return value == null ? test(tag.name, 'is missing') : test(tag.name, tag.type === 'list' ? 'has any' : '=', value)
}

/** The rule, and these conditions too. The server writes it, so no value needs quoting here. */
export async function narrowed(rule: string, conditions: Tree[]): Promise<string> {
  return (await print({ kind: 'all', parts: [...(await conditionsOf(rule)), ...conditions] })).text
}

/** The tags that a tree tests, in order. */
export const tagsIn = (tree: Tree): string[] => (tree.tag ? [tree.tag] : (tree.parts ?? []).flatMap(tagsIn))

/** Turns the server's count of code points into an index of the string. */
export function indexAt(text: string, points: number): number {
  let index = 0
  for (; points > 0 && index < text.length; points--) index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1
  return index
}
