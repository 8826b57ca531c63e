import { readFileSync } from 'node:fs'
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { check, open, textOf } from './harness.ts'
import { daysAgo, markup, orders, products } from './shop.ts'

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
const total = (page: Page, measure: number) => textOf(page.locator('.totals b').nth(measure))
const pickField = (page: Page, label: string) =>
  page.locator('.tag-options:visible').getByText(label, { exact: true }).last().click()
const firstColumn = (page: Page) => expect.poll(() => page.locator('.listing tbody td:first-child').allInnerTexts())

async function choose(page: Page, select: string, option: string) {
  await page.getByRole('combobox', { name: select, exact: true }).last().click()
  await page.locator('.ant-select-dropdown:visible').getByText(option, { exact: true }).click()
}

async function exported(page: Page) {
  await button(page, 'Export').click()
  const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('menuitem', { name: 'CSV' }).click()])
  return readFileSync(await file.path(), 'utf8')
    .trim()
    .split(/\r?\n/)
}

const bySku = new Map(products.map((product) => [product.sku, product]))
const week = (last: number) =>
  orders.filter(({ ordered_at }) => ordered_at >= daysAgo(last + 6) && ordered_at < daysAgo(last - 1))
const count = (rows: unknown[]) => rows.length.toLocaleString('en')
const amount = (rows: typeof orders) =>
  (rows.reduce((sum, order) => sum + Math.round(order.amount * 100), 0) / 100).toLocaleString('en', { minimumFractionDigits: 2 })

test('a viewer measures orders, compares two weeks, drills down, exports, and saves a view for others', async () => {
  const page = await open('viewer', '/analyse')
  await total(page, 0).toBe(count(orders))
  await page.locator('canvas').waitFor()
  await check(page, 'analyse-start')

  await choose(page, 'Date range', 'Latest 7 days')
  await choose(page, 'Time grain', 'As a whole')
  await choose(page, 'Comparison', 'Against the period before')
  await button(page, 'Add a measure').click()
  await total(page, 1).toBe(amount(week(1)))
  await textOf(page.locator('.totals button').nth(1)).toContain(`was ${amount(week(8))}`)

  await button(page, 'Add a measure').click()
  await choose(page, 'Function', 'Count')
  const third = page.getByRole('group', { name: 'Measure 3' })
  await third.getByRole('button', { name: 'Filter this measure' }).click()
  await third.getByRole('button', { name: 'Add a condition' }).click()
  await pickField(page, 'channel')
  await choose(page, 'Value', 'app')
  await third.getByRole('combobox', { name: 'Value' }).blur()
  await check(page, 'analyse-condition')
  await button(page, 'Apply').click()
  const inApp = week(1).filter((order) => order.channel === 'app')
  await total(page, 2).toBe(count(inApp))
  await button(page, 'Add a measure').click()
  await choose(page, 'Function', 'Ratio')
  await total(page, 3).toBe((inApp.length / week(1).length).toLocaleString('en', { style: 'percent', maximumFractionDigits: 1 }))

  const inHome = week(1).filter((order) => bySku.get(order.sku)?.department === 'Home')
  await button(page, 'Home').click()
  await total(page, 0).toBe(count(inHome))
  await firstColumn(page).toSatisfy((names: string[]) => names.toSorted().join() === 'Lamps,Mugs,Rugs,Total')
  await check(page, 'analyse-drilled')
  const lines = await exported(page)
  expect(lines[0]).toMatch(/^category,count,count \(before\),sum_amount,/)
  expect(lines.at(-1)).toMatch(`(total),${inHome.length},`)
  await page.goBack()
  await total(page, 0).toBe(count(week(1)))

  await button(page, 'Save view').click()
  await page.getByRole('dialog').getByLabel('Name').fill('App share')
  await page.getByLabel('Everyone may see it').check()
  await button(page, 'Save').click()
  await page.getByRole('heading', { name: 'App share' }).waitFor()

  const other = await open('operator', '/analyse', { locale: 'zh-CN', colorScheme: 'dark' })
  await button(other, '已保存的视图').click()
  await other.getByRole('button', { name: /App share/ }).click()
  await total(other, 1).toBe(amount(week(1)))
  expect(await button(other, '删除').count(), "a control for someone else's view").toBe(0)
  await check(other, 'analyse-view-dark')

  await button(page, 'Delete').click()
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click()
  await page.getByRole('heading', { name: 'Analyse' }).waitFor()
})

test('a link keeps the top groups, text stays text, and a wrong or empty question says so', async () => {
  const at = (state: Record<string, string>) => `/analyse?${new URLSearchParams({ source: 'products', ...state })}`
  const cheapest = JSON.stringify({ fn: 'min', of: 'price', name: '=cheapest' })
  const page = await open('viewer', at({ by: 'title', top: '3', sort: '=cheapest', measure: cheapest }), {
    refusals: /^400 \/api\/v1\/query$/,
  })
  const titles = products.toSorted((a, b) => a.price - b.price).map((product) => product.title)
  expect(titles[0]).toBe(markup)
  await firstColumn(page).toEqual(['Total', ...titles.slice(0, 3), '(all others)'])
  expect((await exported(page))[0], 'a heading that a spreadsheet would run').toBe("title,'=cheapest")

  const rule = async (text: string) => {
    await page.getByRole('group', { name: 'Products' }).getByRole('button', { name: 'Edit as text' }).click()
    await page.getByRole('dialog').getByRole('textbox').fill(text)
    await button(page, 'Apply').click()
  }
  await rule('prize < 0')
  await textOf(page.getByRole('alert')).toContain('did you mean "price"')
  await check(page, 'analyse-error')
  await rule('price < 0')
  await page.getByText('Nothing matches').waitFor()
  await button(page, 'Remove price < 0').click()
  await firstColumn(page).toHaveLength(5)
})
