import { test, type Tree } from '../rule/tree'

/** The pinned and the blocked keys. */
export type Marks = Record<'pin' | 'block', string[]>

/** Pins or blocks keys, or with 'neither' frees them. A key is never in both lists. */
export function marked({ pin, block }: Marks, keys: string[], as: 'pin' | 'block' | 'neither') {
  const moved = new Set(keys)
  const lists = { pin: pin.filter((key) => !moved.has(key)), block: block.filter((key) => !moved.has(key)) }
  return as === 'neither' ? lists : { ...lists, [as]: [...lists[as], ...moved] }
}

export const keyIn = (keyTag: string, keys: string[]): Tree => ({
  ...test(keyTag, 'in'),
  values: keys.map((text) => ({ kind: 'text', text })),
})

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
