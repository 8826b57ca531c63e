import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const types = [
  ['Home', 'Lamps'],
  ['Home', 'Rugs'],
  ['Home', 'Mugs'],
  ['Outdoor', 'Tents'],
  ['Outdoor', 'Boots'],
  ['Toys', 'Puzzles'],
  ['Toys', 'Kites'],
] as const
const brands = ['Acme', 'Borg', "O'Neil", '青山', 'Elm'] as const
const colours = ['red', 'blue', 'green', 'white'] as const
const pick = <T>(list: readonly T[], i: number) => list[i % list.length] as T

// The tests' processes inherit it, and so agree with the shop's files even past midnight.
const now = Number((process.env.SHOP_TIME ??= String(Date.now())))

export const daysAgo = (days: number) => new Date(now - days * 86_400_000).toISOString().slice(0, 10)

/** Markup that must show as text. It is the first product's title. */
export const markup = '<img src=x onerror=alert(1)> & <b>lamp</b>'

/** The shop's products, from which a test works out what a screen must show. */
export const products = Array.from({ length: 600 }, (_, i) => ({
  sku: `P${String(i).padStart(4, '0')}`,
  title: i === 0 ? markup : `${pick(brands, i)} ${pick(types, i)[1].toLowerCase()} ${i}`,
  department: pick(types, i)[0],
  category: pick(types, i)[1],
  brand: pick(brands, i),
  price: (500 + ((i * 3701) % 9500)) / 100,
  rating: i % 11 === 0 ? undefined : (10 + ((i * 13) % 41)) / 10,
  colours: [...new Set([pick(colours, i), pick(colours, i >> 2)])],
  listed: daysAgo(2 + (i % 90)),
  clearance: i % 9 === 0,
  stock: (i * 7) % 40,
  image: `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' style='background:${pick(colours, i)}'/>`,
}))

export const orders = Array.from({ length: 3000 }, (_, i) => {
  const { sku, price } = pick(products, (i * i + i) % 599)
  return { sku, ordered_at: `${daysAgo(1 + (i % 20))} 12:00:00`, channel: pick(['app', 'web', 'store'], i), amount: price }
})

export function csv(rows: object[]) {
  const line = (cells: unknown[]) => cells.map((cell) => `"${[cell].flat().join('|').replaceAll('"', '""')}"`).join(',')
  return [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].map(line).join('\n')
}

/** Writes the shop's files and its config, with `engines` added to that. */
export function writeShop(folder: string, engines: object) {
  const config = {
    products: { path: 'products.csv', key: 'sku', title: 'title', category: ['department', 'category'] },
    sources: [
      {
        name: 'orders',
        path: 'orders.csv',
        key: 'sku',
        time: 'ordered_at',
        features: { revenue_30d: { fn: 'sum', of: 'amount', window: '30d' } },
      },
    ],
    streams: [
      {
        name: 'meters',
        key: 'meter',
        time: 'read_at',
        checks: { 'not negative': 'litres >= 0' },
        alerts: { leak: { fn: 'sum', of: 'litres', window: '1h', per: 'meter', above: 500 } },
      },
    ],
    tags: {
      department: { label: 'Department' },
      category: { label: 'Category' },
      brand: { label: 'Brand' },
      price: { label: 'Price', group: 'Pricing', unit: 'USD' },
      clearance: { label: 'On clearance', group: 'Pricing' },
      rating: { label: 'Rating', description: 'The average of its reviews' },
      colours: { label: 'Colours', type: 'list', separator: '|' },
      listed: { label: 'Listed on' },
      stock: { label: 'In stock', type: 'int', live: true },
      revenue_30d: { label: 'Revenue, 30 days' },
    },
    ...engines,
  }
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'products.csv'), csv(products))
  writeFileSync(join(folder, 'orders.csv'), csv(orders))
  writeFileSync(join(folder, 'assort.yaml'), JSON.stringify(config))
}
