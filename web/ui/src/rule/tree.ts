import { api, ask, type Schemas } from '../api/client'

export type Tree = Schemas['Tree']
export type Value = Schemas['TreeValue']

export const parse = (text: string) => ask(api.POST('/api/v1/rules/parse', { body: { text } }))
export const print = (tree: Tree) => ask(api.POST('/api/v1/rules/print', { body: tree }))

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
  const { tree, fault } = rule ? await parse(rule) : { tree: { kind: 'all' } as Tree, fault: undefined }
  if (!tree) throw new Error(fault?.message)
  const parts = tree.kind === 'all' ? (tree.parts ?? []) : [tree]
  return (await print({ kind: 'all', parts: [...parts, ...conditions] })).text
}

/** The tags that a tree tests, in order. */
export const tagsIn = (tree: Tree): string[] => (tree.tag ? [tree.tag] : (tree.parts ?? []).flatMap(tagsIn))

/** Turns the server's count of code points into an index of the string. */
export function indexAt(text: string, points: number): number {
  let index = 0
  for (; points > 0 && index < text.length; points--) index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1
  return index
}
