import { expect, test } from 'vitest'
import { formatIn } from '../kit/format'
import { keysIn, marked } from '../products/keys'
import { roundEdges } from '../tags/bands'
import type { Tag } from '../tags/catalogue'
import { searchTags } from '../tags/search'
import { stateOf } from './state'

test('a pasted column keeps the spaces and commas in its keys, and one line is split at them', () => {
  expect(keysIn('007\r\nA 1,2\r\n007\r\n')).toEqual(['007', 'A 1,2'])
  expect(keysIn(' a, b，c d\n')).toEqual(['a', 'b', 'c', 'd'])
})

test('blocking a pinned product unpins it', () => {
  expect(marked({ pin: ['a', 'b'], block: ['c'] }, ['a'], 'block')).toEqual({ pin: ['b'], block: ['c', 'a'] })
})

test('an address sorts by score only if it has weights', () => {
  expect(stateOf(new URLSearchParams('sort=-_score&sort=price&weight=junk')).sort).toEqual(['price'])
  expect(stateOf(new URLSearchParams('sort=-_score&weight=-0.5:a:b')).score?.parts).toEqual([{ tag: 'a:b', weight: -0.5 }])
})

test('a tag whose name begins with the text comes before one that only mentions it', () => {
  const tags = [
    { name: 'margin', description: 'Of the price' },
    { name: 'list_price' },
    { name: 'price_usd' },
    { name: 'stock' },
  ] as Tag[]
  expect(searchTags(tags, 'Price').map((tag) => tag.name)).toEqual(['price_usd', 'list_price', 'margin'])
})

test('bands begin at round numbers, none of them twice', () => {
  expect(roundEdges([0, 0, 12.34, 12.1, 456], 0, false)).toEqual([0, 12, 460])
})

test('a few products are never shown as none, and a price keeps its cents', () => {
  const format = formatIn('en')
  expect([format.percent(1e-6), format.percent(0.99999), format.value(5, 'decimal'), format.value(0.00123456, 'float')]).toEqual([
    '<0.1%',
    '>99.9%',
    '5.00',
    '0.00123',
  ])
})
