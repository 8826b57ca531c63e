import { expect, test } from 'vitest'
import { ratioOf, usualConversion, type Metric } from './metrics'

const guess = (...ids: string[]) => {
  const metrics = ids.map((id) => {
    const [source, kind, name, only] = id.split(':')
    return { id, source, kind, column: name ? { name } : undefined, only } as Metric
  })
  return usualConversion(metrics).map((metric) => metric?.id)
}

test('conversion is purchases over events where one source has both, and orders over views where two do', () => {
  expect(guess('log:rows', 'log:distinct:user', 'log:rows::buy', 'log:distinct:user:buy')).toEqual(['log:rows::buy', 'log:rows'])
  expect(guess('orders:rows', 'orders:distinct:customer', 'traffic:rows', 'traffic:sum:views')).toEqual([
    'orders:rows',
    'traffic:sum:views',
  ])
})

test('orders alone give no conversion, and neither does a day without visitors', () => {
  expect(guess('orders:rows', 'orders:sum:amount')[1]).toBeUndefined()
  expect(ratioOf({ pool: 1, rest: 2 }, { pool: 0, rest: 8 })).toEqual({ pool: null, rest: 0.25 })
})
