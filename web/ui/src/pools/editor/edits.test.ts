import { expect, test } from 'vitest'
import { changed, clashes, rebased } from './edits'

const base = { rule: 'a', limit: 5, include: ['p', 'q'], exclude: ['x'] }

test('an emptied field is the same as one that was never set', () => {
  expect(changed({}, { rule: '', caps: [], frozen: false })).toEqual([])
  expect(changed({}, { limit: 0 })).toEqual(['limit'])
})

test("an edit made again keeps the other person's changes, and wins where both changed a field", () => {
  const edit = { version: 1, base, fields: { ...base, rule: 'mine', sort: ['price'] } }
  const latest = { ...base, version: 2, rule: 'theirs', limit: 9 }
  expect(clashes(edit, latest)).toEqual(['rule'])
  expect(rebased(edit, latest)).toMatchObject({ version: 2, fields: { rule: 'mine', sort: ['price'], limit: 9 } })
})

test("both people's pins and blocks are kept, and no key ends in both lists", () => {
  const edit = { version: 1, base, fields: { ...base, include: ['q', 'p', 'mine', 'both'] } }
  const { fields } = rebased(edit, { version: 2, include: ['q', 'theirs'], exclude: ['x', 'both', 'y'] })
  expect([fields.include, fields.exclude]).toEqual([
    ['q', 'mine', 'both', 'theirs'],
    ['x', 'y'],
  ])
})
