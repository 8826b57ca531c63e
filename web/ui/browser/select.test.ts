import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { button, pickTag, ruleText } from './controls.ts'
import { admin, check, open, textOf } from './harness.ts'
import { products } from './shop.ts'

const count = (page: Page) => textOf(page.locator('.count b'))
const at = (state: Record<string, string>) => `/?${new URLSearchParams(state)}`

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
