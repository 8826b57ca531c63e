import { execFileSync } from 'node:child_process'
import type { Page } from 'playwright-core'
import { expect, inject, onTestFinished, test } from 'vitest'
import { button, choose, confirm, exported, pickTag, region, ruleText, tab } from './controls.ts'
import { check, open, textOf } from './harness.ts'
import { addUsers, build, call, serve } from './server.ts'
import { daysAgo, markup, products } from './shop.ts'

type Product = (typeof products)[number]

const name = "Home & O'Neil"
const path = `/pools/${encodeURIComponent(name)}`
const rule =
  "category in ('Lamps', 'Mugs', 'Rugs') and brand != 'O''Neil' and price < 80 and rating >= 2.5 and listed within 60 days"
const steps: ((product: Product) => boolean)[] = [
  (p) => p.department === 'Home',
  (p) => p.brand !== "O'Neil",
  (p) => p.price < 80,
  (p) => (p.rating ?? 0) >= 2.5,
  (p) => p.listed >= daysAgo(61), // the day begins on yesterday's build
]
const matches = products.filter((p) => steps.every((step) => step(p))).toSorted((a, b) => b.price - a.price)
const [blocked, pinned] = matches as [Product, Product]
const pins = [pinned, products[3] as Product]

/** The pins, and then the dearest matches in stock, three to a brand. */
function membersWithout(...soldOut: string[]) {
  const members: Product[] = []
  for (const p of new Set([...pins, ...matches])) {
    const room = pins.includes(p) || members.filter(({ brand }) => brand === p.brand).length < 3
    if (room && p !== blocked && p.stock > 0 && !soldOut.includes(p.sku)) members.push(p)
  }
  return members.map((p) => p.sku)
}

const keysOf = (text: string) => text.match(/P\d{4}/g) ?? []
const listed = (page: Page, title: string) => expect.poll(async () => keysOf(await region(page, title).innerText()))

test("an operator's day: select, cap, have it approved, sell out, ask why, compare two days and export", async () => {
  const program = inject('program')
  const { server, stop } = await serve(program, { pools: { approval: true } })
  onTestFinished(stop)
  await addUsers(server)
  build(program, server, daysAgo(1))
  const page = await open('operator', '/', { server })

  await select(page)
  await capAndAsk(page)

  const approver = await open('approver', '/pools?view=approvals', { server, colorScheme: 'dark' })
  await approver.getByRole('link', { name }).waitFor()
  await check(approver, 'pools-approvals')
  await approver.getByRole('link', { name }).click()
  await listed(approver, 'Joining').toEqual(membersWithout())
  await button(approver, 'Approve').waitFor()
  await check(approver, 'pool-approve')
  await confirm(approver, 'Approve')
  await approver.getByText('Nothing to publish').waitFor()
  await approver.goto('about:blank')

  await tab(page, 'Members')
  await listed(page, 'Members').toEqual(membersWithout())
  await page.getByText('appear here').waitFor()
  const soldOut = membersWithout()[2] ?? ''
  const members = membersWithout(soldOut)
  const successor = members.find((key) => !membersWithout().includes(key))
  await call(server, 'POST /live', { updates: [{ key: soldOut, tags: { stock: 0 } }] })
  await listed(page, 'Members').toEqual(members)
  await textOf(region(page, 'While you watch')).toMatch(new RegExp(`Left\\s+${soldOut}`))
  await textOf(region(page, 'While you watch')).toMatch(new RegExp(`Joined\\s+${successor}`))
  await check(page, 'pool-members')

  await page.getByRole('combobox', { name: 'Why is a product here' }).fill(soldOut)
  await page.getByRole('option', { name: new RegExp(`^${soldOut}`) }).click()
  await textOf(region(page, 'Why')).toMatch(/Not in Home & O'Neil\s+It fails a requirement[^]*Fails\s+stock > 0\s+0/)
  await check(page, 'pool-why')
  await button(page, 'Close').click()

  expect(keysOf(await exported(page))).toEqual(members)

  await tab(page, 'Integrate')
  const line = await region(page, 'Read the members').locator('pre').innerText()
  const answer = execFileSync('bash', ['-c', line], { env: { ...process.env, TOKEN: server.token }, encoding: 'utf8' })
  expect(JSON.parse(answer)).toMatchObject({ keys: members })
  await check(page, 'pool-integrate')

  build(program, server, daysAgo(0))
  await page.goto(`${path}/history?from=${daysAgo(1)}&to=${daysAgo(0)}`)
  const moves = region(page, 'Who joined and left').getByRole('row')
  await textOf(moves.filter({ hasText: soldOut })).toMatch(/Left[^]*It fails a requirement[^]*stock > 0 \d+ → 0/)
  await textOf(moves.filter({ hasText: successor })).toMatch(/Joined[^]*It won a place under a cap/)
  await check(page, 'pool-history')
}, 600_000)

async function select(page: Page) {
  const count = textOf(page.locator('.count b'))
  const addCondition = async (label: string) => {
    await button(page, 'Add condition').last().click()
    await pickTag(page, label)
    return page.locator('.rule-builder').getByRole('group', { name: label })
  }
  await count.toBe('600')
  await page.getByRole('button', { name: markup }).waitFor()
  await check(page, 'select-start')

  await addCondition('Category')
  await page.getByRole('group', { name: 'Category' }).getByRole('combobox', { name: 'Value' }).click()
  await choose(page, 'Home')
  await check(page, 'select-category-tree')
  await page.getByRole('heading', { name: 'Select' }).click()

  const brand = await addCondition('Brand')
  await brand.getByRole('combobox', { name: 'Operator' }).click()
  await choose(page, 'is none of')
  await brand.getByRole('combobox', { name: 'Value' }).click()
  await choose(page, "O'Neil")
  await check(page, 'select-values')
  await page.getByRole('heading', { name: 'Select' }).click()

  const price = await addCondition('Price')
  await price.getByRole('combobox', { name: 'Operator' }).click()
  await choose(page, 'is less than')
  await price.getByRole('textbox').fill('80')
  const rating = await addCondition('Rating')
  await rating.getByRole('textbox').fill('2.5')
  await (await addCondition('Listed on')).getByRole('textbox').fill('60')

  await textOf(ruleText(page)).toBe(rule)
  let left = products
  const funnel = steps.map((step) => `${(left = left.filter(step)).length} left`)
  await expect.poll(() => page.locator('.remaining b').allInnerTexts()).toEqual(funnel)
  await count.toBe(String(matches.length))
  await rating.getByText(`Missing on ${products.filter((p) => !p.rating).length} · left out`).waitFor()

  await page.getByRole('columnheader').getByRole('button', { name: 'Price' }).click()
  await textOf(page.getByRole('row').nth(1)).toContain(blocked.sku)
  await button(page, `Block ${blocked.sku}`).click()
  await button(page, `Pin ${pinned.sku}`).click()
  await button(page, 'Paste keys').click()
  await page.getByRole('dialog').getByRole('textbox').fill('P0003\nnone-such')
  await page.getByText('Not found: none-such').waitFor()
  await check(page, 'select-paste')
  await page.getByRole('dialog').getByRole('textbox').fill('P0003')
  await page.getByRole('dialog').getByText('Pin', { exact: true }).click()
  await button(page, 'Apply').click()
  await page.getByText(`${matches.length} with pins and blocks`).waitFor()
  await check(page, 'select')

  const keys = keysOf(await exported(page))
  expect(keys.filter((key) => key !== 'P0003')).toEqual(matches.slice(1).map((p) => p.sku))
  expect(keys).toContain('P0003')

  await button(page, 'Save as pool').click()
  await page.getByLabel('Name').fill(name)
  await check(page, 'select-save')
  await button(page, 'Save').click()
}

async function capAndAsk(page: Page) {
  await textOf(region(page, 'Rule').getByRole('textbox', { name: 'Rule as text' })).toBe(rule)
  await button(page, 'Add a requirement').click()
  await region(page, 'Requirement').getByRole('textbox', { name: 'Rule as text' }).fill('stock > 0')
  await button(page, 'Cap by a tag').click()
  await pickTag(page, 'Brand')
  await listed(page, 'Preview').toEqual(membersWithout())
  await check(page, 'pool-editor')
  await button(page, 'Save draft').click()

  await button(page, 'Review and publish').click()
  await listed(page, 'Joining').toEqual(membersWithout())
  await confirm(page, 'Request approval')
  await page.getByText('operator asks to publish version 2').waitFor()
  expect(await button(page, /^(Approve|Reject)$/).count()).toBe(0)
}
