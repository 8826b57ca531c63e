import { readFileSync } from 'node:fs'
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { admin, check, open, textOf } from './harness.ts'
import { daysAgo, markup, products } from './shop.ts'

const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true })
const count = (page: Page) => textOf(page.locator('.count b'))
const ruleText = (page: Page) => page.getByRole('textbox', { name: 'Rule as text' })
const at = (state: Record<string, string>) => `/?${new URLSearchParams(state)}`
const choose = (page: Page, text: string) => page.locator('.ant-select-dropdown:visible').getByText(text, { exact: true }).click()

async function pickTag(page: Page, label: string) {
  await page.locator('.tag-options').getByText(label, { exact: true }).last().click()
}

async function addCondition(page: Page, label: string) {
  await button(page, 'Add condition').last().click()
  await pickTag(page, label)
  return page.locator('.rule-builder').getByRole('group', { name: label })
}

test('an operator builds a rule by mouse, reads its funnel, pins, blocks, exports and saves it', async () => {
  const page = await open('operator', '/')
  await count(page).toBe('600')
  await page.getByRole('button', { name: markup }).waitFor()
  await check(page, 'select-start')

  await addCondition(page, 'Category')
  await page.getByRole('group', { name: 'Category' }).getByRole('combobox', { name: 'Value' }).click()
  await choose(page, 'Home')
  await check(page, 'select-category-tree')
  await page.getByRole('heading', { name: 'Select' }).click()

  const brand = await addCondition(page, 'Brand')
  await brand.getByRole('combobox', { name: 'Operator' }).click()
  await choose(page, 'is none of')
  await brand.getByRole('combobox', { name: 'Value' }).click()
  await choose(page, "O'Neil")
  await check(page, 'select-values')
  await page.getByRole('heading', { name: 'Select' }).click()

  const price = await addCondition(page, 'Price')
  await price.getByRole('combobox', { name: 'Operator' }).click()
  await choose(page, 'is less than')
  await price.getByRole('textbox').fill('80')
  const rating = await addCondition(page, 'Rating')
  await rating.getByRole('textbox').fill('2.5')
  await (await addCondition(page, 'Listed on')).getByRole('textbox').fill('60')

  const rule =
    "category in ('Lamps', 'Mugs', 'Rugs') and brand != 'O''Neil' and price < 80 and rating >= 2.5 and listed within 60 days"
  await textOf(ruleText(page)).toBe(rule)
  const steps: ((product: (typeof products)[number]) => boolean)[] = [
    (p) => p.department === 'Home',
    (p) => p.brand !== "O'Neil",
    (p) => p.price < 80,
    (p) => (p.rating ?? 0) >= 2.5,
    (p) => p.listed >= daysAgo(60),
  ]
  let matches = products
  const funnel = steps.map((step) => `${(matches = matches.filter(step)).length} left`)
  await expect.poll(() => page.locator('.remaining b').allInnerTexts()).toEqual(funnel)
  await count(page).toBe(String(matches.length))
  await rating.getByText(`Missing on ${products.filter((p) => !p.rating).length} · left out`).waitFor()

  await page.getByRole('columnheader').getByRole('button', { name: 'Price' }).click()
  const dearest = matches.toSorted((a, b) => b.price - a.price).map((p) => p.sku)
  const [blocked = '', pinned = ''] = dearest
  await textOf(page.getByRole('row').nth(1)).toContain(blocked)
  await button(page, `Block ${blocked}`).click()
  await button(page, `Pin ${pinned}`).click()
  await button(page, 'Paste keys').click()
  await page.getByRole('dialog').getByRole('textbox').fill('P0003\nnone-such')
  await page.getByText('Not found: none-such').waitFor()
  await check(page, 'select-paste')
  await page.getByRole('dialog').getByRole('textbox').fill('P0003')
  await page.getByRole('dialog').getByText('Pin', { exact: true }).click()
  await button(page, 'Apply').click()
  await page.getByText(`${matches.length} with pins and blocks`).waitFor()
  await check(page, 'select')

  await button(page, 'Export').click()
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('menuitem', { name: 'CSV' }).click()])
  const exported = readFileSync(await download.path(), 'utf8').match(/^P\d+/gm) ?? []
  expect(exported.filter((key) => key !== 'P0003')).toEqual(dearest.slice(1))
  expect(exported).toContain('P0003')

  await button(page, 'Save as pool').click()
  await page.getByLabel('Name').fill('home picks')
  await check(page, 'select-save')
  await button(page, 'Save').click()
  await page.waitForURL('**/pools/home%20picks**')
  expect(await admin('GET /pools/home%20picks')).toMatchObject({
    rule,
    sort: ['-price'],
    include: [pinned, 'P0003'],
    exclude: [blocked],
  })
})

test('typed text completes, shows its faults, moves the builder, and names what emptied it', async () => {
  const page = await open('viewer', '/', { colorScheme: 'dark' })
  await ruleText(page).pressSequentially("brand = 'ac")
  await page.getByRole('option', { name: /^'Acme'/ }).click()
  await count(page).toBe('120')
  await ruleText(page).pressSequentially(' and prize > 500')
  await textOf(page.locator('.rule-underline')).toBe('prize')
  await textOf(page.locator('.rule-fault')).toContain('did you mean "price"')
  await check(page, 'select-fault')

  await ruleText(page).fill("brand = 'Acme' and price > 500 and (clearance or not rating >= 2)")
  await textOf(page.getByRole('region', { name: 'Results' })).toContain('Of the 120 left before it, none passes price > 500')
  await page.getByText('kept by this condition').waitFor()
  await check(page, 'select-emptied')
  await button(page, 'Remove this condition').click()
  await textOf(ruleText(page)).toBe("brand = 'Acme' and (clearance or not rating >= 2)")
  await page.getByRole('row').nth(1).waitFor()
  expect(await button(page, /^(Save as pool|Pin |Block )/).count()).toBe(0)
})

test('a slow answer never replaces a newer one, a bar narrows the rule, and Back undoes it', async () => {
  const page = await open('viewer', at({ rule: 'price < 50' }))
  const under = (limit: number) => products.filter((p) => p.price < limit)
  await count(page).toBe(String(under(50).length))
  const held = new Promise<() => Promise<void>>((resolve) => {
    void page.route('**/rules/print', (route) =>
      route.request().postData()?.includes('"20"') ? resolve(() => route.continue()) : route.continue(),
    )
  })
  const limit = page.getByRole('group', { name: 'Price' }).getByRole('textbox')
  await limit.fill('20')
  const release = await held
  await limit.fill('30')
  await count(page).toBe(String(under(30).length))
  await Promise.all([page.waitForEvent('requestfinished', (request) => !!request.postData()?.includes('"20"')), release()])

  await button(page, /^Toys/).click()
  await textOf(ruleText(page)).toBe("price < 30 and department = 'Toys'")
  await count(page).toBe(String(under(30).filter((p) => p.department === 'Toys').length))
  await page.goBack()
  await textOf(ruleText(page)).toBe('price < 30')
  await count(page).toBe(String(under(30).length))
})

test('results scroll to their end, sort by a score, and open a product that says why it is out', async () => {
  const page = await open('operator', at({ rule: "stock >= 0 and brand != 'Borg'" }))
  const table = page.getByRole('group', { name: 'Products' })
  await expect.poll(() => table.evaluate((box) => (box.scrollTo({ top: 1e6 }), box.textContent))).toContain('P0599')

  await button(page, 'Sort').click()
  await button(page, 'Add a tag to the score').click()
  await check(page, 'select-tag-picker')
  await page.getByRole('combobox', { name: 'Search tags' }).fill('pri')
  await page.keyboard.press('Enter')
  const dearest = products.filter((p) => p.brand !== 'Borg').reduce((a, b) => (b.price > a.price ? b : a))
  await textOf(page.getByRole('row').nth(1)).toContain(dearest.sku)
  await check(page, 'select-score')

  await page.goto(at({ rule: "price > 1 and brand != 'Borg'", product: 'P0001' }))
  await textOf(page.getByRole('region', { name: 'Against this rule' })).toMatch(/Passes\s+price > 1\s+Fails\s+brand != 'Borg'/)
  await page.getByRole('link', { name: 'new-in' }).waitFor()
  await check(page, 'select-product')
})

test('examples give a rule, and a wanted count gives a threshold', async () => {
  const page = await open('operator', '/')
  await button(page, 'More like these').click()
  const tents = products.filter((p) => p.category === 'Tents')
  await page
    .getByRole('dialog')
    .getByRole('textbox')
    .fill(
      tents
        .slice(5)
        .map((p) => p.sku)
        .join('\n'),
    )
  await button(page, 'Find what they share').click()
  await page.getByText('Most similar products').waitFor()
  await check(page, 'select-similar')
  await button(page, 'Use this rule').click()
  await textOf(ruleText(page)).toContain("'Tents'")

  await button(page, 'Aim for a count').click()
  await page.getByLabel('Products wanted').fill('10')
  await button(page, 'Choose a tag').click()
  await pickTag(page, 'Price')
  await button(page, 'Find the threshold').click()
  await button(page, 'Use: 10').waitFor()
  await check(page, 'select-target')
  await button(page, 'Use: 10').click()
  await count(page).toBe('10')
})

test('a live tag is marked, and the count follows it with no edit', async () => {
  const page = await open('viewer', at({ rule: 'stock > 1000' }))
  await page.locator('.rule-builder').getByText('Live', { exact: true }).waitFor()
  await count(page).toBe('0')
  const setStock = (stock?: number) => admin('POST /live', { updates: [{ key: 'P0007', tags: { stock } }] })
  await setStock(2000)
  await count(page).toBe('1')
  await textOf(page.getByRole('row').nth(1)).toContain('2,000')
  await setStock(products[7]?.stock)
})
