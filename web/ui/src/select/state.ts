import { useMemo } from 'react'
import type { Schemas } from '../api/client'
import { addressNow, useAddress } from '../kit/address'
import { narrowed, parse, print, test, type Tree } from '../rule/tree'

export type Score = NonNullable<Schemas['SelectionRequest']['score']>
export const scoreName = '_score'
export const sortedTag = (entry: string) => entry.replace(/^-/, '')

/** All that the screen shows, as its address has it. */
export function stateOf(address: URLSearchParams) {
  const parts = address.getAll('weight').flatMap((entry) => {
    const [, weight, tag] = /^(-?[\d.]+):(.+)$/.exec(entry) ?? []
    return tag ? { tag, weight: Number(weight) || 0 } : []
  })
  const score: Score | undefined = parts.length ? { parts, within: address.get('within') ?? undefined } : undefined
  const chosen = (name: string) => (address.has(name) ? address.getAll(name) : undefined)
  return {
    score,
    sort: address.getAll('sort').filter((entry) => score || sortedTag(entry) !== scoreName),
    /** Undefined until the user chooses some. */
    columns: chosen('column'),
    by: chosen('by'),
    pin: address.getAll('pin'),
    block: address.getAll('block'),
  }
}

export type State = ReturnType<typeof stateOf>
export type Change = ReturnType<typeof useAddress>[1]

/** The state stays the same object while only the rule changes, so typing redraws little. */
export function useSelectState() {
  const [address, change] = useAddress()
  const rest = new URLSearchParams([...address].filter(([name]) => name !== 'rule' && name !== 'product')).toString()
  const state = useMemo(() => stateOf(new URLSearchParams(rest)), [rest])
  return { rule: address.get('rule') ?? '', product: address.get('product'), state, change }
}

export const scoreChange = (score?: Score) => ({
  weight: score?.parts?.map(({ tag, weight }) => `${weight ?? 1}:${tag}`),
  within: score?.within,
})

/** Pins or blocks keys, or with 'neither' frees them. A key is never in both lists. */
export function marked({ pin, block }: Pick<State, 'pin' | 'block'>, keys: string[], as: 'pin' | 'block' | 'neither') {
  const moved = new Set(keys)
  const lists = { pin: pin.filter((key) => !moved.has(key)), block: block.filter((key) => !moved.has(key)) }
  return as === 'neither' ? lists : { ...lists, [as]: [...lists[as], ...moved] }
}

export const keyIn = (keyTag: string, keys: string[]): Tree => ({
  ...test(keyTag, 'in'),
  values: keys.map((text) => ({ kind: 'text', text })),
})

/** The rule that also takes in the pinned products and leaves out the blocked ones. */
export async function withMarks(rule: string, keyTag: string, { pin, block }: State): Promise<string> {
  const tree = pin.length ? (await parse(rule)).tree : undefined
  if (tree?.parts?.length) rule = (await print({ kind: 'any', parts: [tree, keyIn(keyTag, pin)] })).text
  return block.length ? narrowed(rule, [{ ...keyIn(keyTag, block), not: true }]) : rule
}

/** The keys in pasted text: one to a line or cell or, if it is all one line, between commas or spaces. */
export function keysIn(text: string): string[] {
  const separator = /[\r\n\t]/.test(text.trim()) ? /[\r\n\t]/ : /[,;，；、\s]/
  return [
    ...new Set(
      text
        .split(separator)
        .map((key) => key.trim().normalize('NFC'))
        .filter(Boolean),
    ),
  ]
}

export interface Props {
  rule: string
  state: State
  change: Change
}

/** The rule as it is at this moment, for an action that need not be redrawn with each keystroke. */
export const ruleNow = () => new URLSearchParams(addressNow()).get('rule') ?? ''
