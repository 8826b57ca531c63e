import { useMemo } from 'react'
import { addressNow, useAddress } from '../kit/address'
import { scoreName, sortedTag, type Score } from '../products/columns'
import { keyIn } from '../products/keys'
import { narrowed, parse, print } from '../rule/tree'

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

/** The rule that also takes in the pinned products and leaves out the blocked ones. */
export async function withMarks(rule: string, keyTag: string, { pin, block }: State): Promise<string> {
  const tree = pin.length ? (await parse(rule)).tree : undefined
  if (tree?.parts?.length) rule = (await print({ kind: 'any', parts: [tree, keyIn(keyTag, pin)] })).text
  return block.length ? narrowed(rule, [{ ...keyIn(keyTag, block), not: true }]) : rule
}

export interface Props {
  rule: string
  state: State
  change: Change
}

/** The rule as it is at this moment, for an action that need not be redrawn with each keystroke. */
export const ruleNow = () => new URLSearchParams(addressNow()).get('rule') ?? ''
