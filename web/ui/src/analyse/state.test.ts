import { expect, test } from 'vitest'
import { catalogueOf, type Tag } from '../tags/catalogue'
import { replaced, type Measure } from './measures'
import { spanOf, within } from './periods'
import { firstLook, fromAddress, fromView, toAddress, toQuery, toView, type State } from './state'
import { subjectOf } from './subject'

const tag = (name: string): Tag => ({ name, type: 'string', live: false, missing: 0, searchable: true })
const catalogue = catalogueOf({
  day: '2026-03-11',
  key: 'sku',
  products: 9,
  category: ['department'],
  tags: ['sku', 'department', 'region'].map(tag),
})
const orders = subjectOf(catalogue, {
  name: 'orders',
  kind: 'events',
  key: 'sku',
  time: 'at',
  last: '2026-03-10',
  rows: 9,
  columns: ['sku', 'region'].map(tag),
})
const measures: Measure[] = [
  { name: 'count', fn: 'count' },
  { name: 'vip', fn: 'count', where: "segment = 'VIP'" },
  { name: 'ratio', fn: 'ratio', of: 'vip', per: 'count' },
]
const state: State = { ...firstLook(orders), measures, range: '7d', compare: 'previous', top: 0, chart: 'bars', plot: 'ratio' }

test('an address and a view both keep the whole state', () => {
  const entries = Object.entries(toAddress(state)).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value ? [[name, value]] : [])),
  )
  expect(fromAddress(new URLSearchParams(entries))).toEqual(state)
  expect(fromView(toView(state, orders))).toEqual(state)
})

test('a broken measure in a link is left out', () => {
  const address = new URLSearchParams(
    ['{"fn":"su', 'null', '{"fn":"sum","name":3}', '{"fn":"nope"}'].map((text) => ['measure', text]),
  )
  expect(fromAddress(address).measures).toEqual([{ name: 'count', fn: 'count' }])
})

test("a moving range ends on the source's last day, and all time has nothing before it", () => {
  expect(toQuery(state, orders)).toMatchObject({ from: '2026-03-04', to: '2026-03-10', compare: 'previous' })
  expect(toQuery({ ...state, range: 'all' }, orders)).not.toHaveProperty('compare')
  expect(spanOf('last-month', '2024-03-31')).toEqual({ from: '2024-02-01', to: '2024-02-29' })
})

test('a period that is opened keeps within the range', () => {
  expect(within('week', '2026-03-02', { from: '2026-03-04', to: '2026-03-10' })).toEqual({
    range: '2026-03-04..2026-03-08',
    grain: 'day',
  })
})

test('a column and a tag of one name are told apart', () => {
  expect(orders.fields.map((field) => field.name)).toEqual([
    'sku',
    'orders.region',
    'products.sku',
    'department',
    'products.region',
  ])
})

test('a ratio follows a measure that is renamed, and goes with one that is removed', () => {
  expect(replaced(measures, 'vip', { name: 'best', fn: 'count' })[2]).toMatchObject({ of: 'best', per: 'count' })
  expect(replaced(measures, 'vip')).toEqual([measures[0]])
})
