import { expect, test } from 'vitest'
import type { Tag } from '../tags/catalogue'
import { branchesOf } from './categories'
import { conditionOn, draftOf, finished, fresh, treeOf, withOperator } from './draft'
import { evenEdges } from './histogram'
import { indexAt, test as condition } from './tree'

const tag = (name: string, type: Tag['type']) => ({ name, type }) as Tag

test('a condition without its value, and a group of only such, are left out', () => {
  const [blank, flag] = [conditionOn(tag('price', 'int'), false), conditionOn(tag('sale', 'bool'), false)]
  const tree = treeOf(fresh({ parts: [blank, fresh({ kind: 'any', parts: [blank] }), flag] }))
  expect(tree?.parts).toEqual([{ kind: 'test', tag: 'sale', op: '', not: false, values: [] }])
})

test.each(['!=', 'has none'])('%s shows as a negation, and is written as it was', (op) => {
  const draft = draftOf(condition('brand', op, 'Acme'))
  expect(draft.not).toBe(true)
  expect(treeOf(draft)).toMatchObject({ op, not: false })
})

test.each([
  ['1.', '1'],
  ['-.5', '-0.5'],
  ['１２', '12'],
  ['-', undefined],
  ['1,5', undefined],
])('the number typed as %s is %s', (text, want) => {
  expect(finished({ kind: 'number', text })?.text).toBe(want)
})

test('a new operator keeps the value, unless a count of days would become a date', () => {
  expect(
    withOperator(draftOf(condition('price', '<', 5)), 'between', tag('price', 'int')).values.map(({ text }) => text),
  ).toEqual(['5', ''])
  expect(withOperator(draftOf(condition('listed', 'within', 5)), '>=', tag('listed', 'date')).values).toEqual([
    { kind: 'text', text: '' },
  ])
})

test('a fault after an emoji is underlined in its place', () => {
  expect(indexAt("'😀' x", 4)).toBe(5)
})

test('a histogram has round edges that cover its range', () => {
  expect(evenEdges(0.12, 0.47, false).slice(0, 3)).toEqual([0.12, 0.14, 0.16])
  expect(evenEdges(3, 3, true)).toEqual([3, 4])
})

test('a branch of the category tree counts the products of its leaves', () => {
  const rows = [
    { top: 'Home', low: 'Rugs', _count: 2 },
    { top: 'Home', low: 'Mugs', _count: 3 },
    { top: 'Home', low: null, _count: 9 },
  ]
  expect(branchesOf(rows, ['top', 'low']).roots).toMatchObject([
    { name: 'Home', count: 5, children: [{ name: 'Rugs' }, { name: 'Mugs' }] },
  ])
})
