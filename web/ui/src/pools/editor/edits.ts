import type { Schemas } from '../../api/client'

const names = [
  'description',
  'team',
  'rule',
  'require',
  'score',
  'sort',
  'limit',
  'caps',
  'include',
  'exclude',
  'starts',
  'ends',
  'proposals',
  'frozen',
] as const

export type Field = (typeof names)[number]
export type Fields = Pick<Schemas['PoolVersion'], Field>
export const fieldNames: readonly Field[] = names

/** Unsaved work: the version that it began from, that version's fields, and the fields as they are on screen. */
export interface Edit {
  version: number
  base: Fields
  fields: Fields
}

export interface Part {
  fields: Fields
  set: (change: Fields) => void
}

export const fieldsOf = (version: Fields): Fields => Object.fromEntries(names.map((name) => [name, version[name]]))

export const isUnset = (value: unknown) =>
  value == null || value === '' || value === false || (Array.isArray(value) && !value.length)

const same = (a: unknown, b: unknown) => a === b || (isUnset(a) && isUnset(b)) || JSON.stringify(a) === JSON.stringify(b)

export const changed = (from: Fields, to: Fields) => names.filter((name) => !same(from[name], to[name]))

/** The fields that both an edit and a newer version changed, each in its own way. Lists of keys merge, and never clash. */
export function clashes({ base, fields }: Edit, latest: Fields) {
  const theirs = changed(base, latest)
  return changed(base, fields).filter(
    (name) => name !== 'include' && name !== 'exclude' && theirs.includes(name) && !same(fields[name], latest[name]),
  )
}

/** Makes an edit again on a newer version. Where they clash, the edit wins. */
export function rebased({ base, fields }: Edit, latest: Fields & { version: number }): Edit {
  const merged: Fields = { ...fieldsOf(latest), ...Object.fromEntries(changed(base, fields).map((name) => [name, fields[name]])) }
  const without = (keys?: string[] | null, others?: string[] | null) => {
    const dropped = new Set(others)
    return (keys ?? []).filter((key) => !dropped.has(key))
  }
  for (const [list, other] of [
    ['include', 'exclude'],
    ['exclude', 'include'],
  ] as const) {
    const kept = without(fields[list], without(base[list], latest[list]))
    const added = without(without(latest[list], base[list]), without(fields[other], base[other]))
    merged[list] = [
      ...new Set(
        same(base[list], fields[list]) ? without(latest[list], without(fields[other], base[other])) : [...kept, ...added],
      ),
    ]
  }
  return { version: latest.version, base: fieldsOf(latest), fields: merged }
}

/** What to send. A description or team that was left out would stay as it was. */
export const bodyOf = (fields: Fields): Schemas['PoolDraft'] => ({
  ...fields,
  description: fields.description ?? '',
  team: fields.team ?? '',
})
