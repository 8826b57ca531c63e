import { expect, test } from 'vitest'
import { button, confirm, exported, region, ruleText, tab, upload } from './controls.ts'
import { admin, check, open, server, textOf } from './harness.ts'
import { daysAgo, orders, products } from './shop.ts'

test("an edit outlasts someone else's save and an upload, and a pool is restored, frozen, unpublished and deleted", async () => {
  await admin('PUT /pools/kites', { rule: "category = 'Kites'" })
  // A poll may be on its way as the pool is deleted.
  const page = await open('operator', '/pools/kites', { refusals: /^404 \/api\/v1\/pools\/kites/ })
  await page.getByRole('spinbutton', { name: 'Limit' }).fill('7')
  await admin('PUT /pools/kites', { rule: "category = 'Kites' and price > 20", exclude: ['P0006'] })
  await page.getByText('You changed other things').waitFor()
  await page.locator('.rule-builder').getByText('Kites', { exact: true }).waitFor()
  await check(page, 'pool-stale')
  await button(page, 'Apply mine on top').click()
  await upload(page, button(region(page, 'Pinned'), 'File'), 'P0001\n007\n')
  await textOf(region(page, 'Pinned')).toContain('1 not in the catalogue, kept until they arrive: 007')
  await button(page, 'Save draft').click()
  await page.getByText('Version 4, saved by operator').waitFor()
  const merged = { rule: "category = 'Kites' and price > 20", limit: 7, include: ['P0001', '007'], exclude: ['P0006'] }
  expect(await admin('GET /pools/kites')).toMatchObject(merged)

  await tab(page, 'Versions')
  await textOf(region(page, 'What changed')).toMatch(/Limit\s+−\s+None\s+\+\s+7/)
  await check(page, 'pool-versions')
  await button(page, 'Version 1').click()
  await confirm(page, 'Restore')
  expect(await admin('GET /pools/kites')).toMatchObject({ version: 5, rule: "category = 'Kites'" })

  await admin('POST /pools/kites/publish', {})
  const act = async (action: string, status: string) => {
    await page.locator('.heading .statuses').getByText(status).waitFor()
    await button(page, 'More actions').click()
    await page.getByRole('menuitem', { name: action }).click()
    await button(page.getByRole('dialog'), action).click()
    await page.getByRole('dialog').waitFor({ state: 'detached' })
  }
  await act('Freeze', 'Published')
  await act('Unpublish', 'Frozen')
  await act('Delete', 'Draft')
  await page.waitForURL('**/pools')
  await expect(admin('GET /pools/kites')).rejects.toThrow('there is no pool')
})

test('a viewer finds a pool, selects within it, and reads its score, overlap and sales, with nothing to edit', async () => {
  const score = {
    parts: [
      { tag: 'price', weight: 0.7 },
      { tag: 'rating', weight: 0.3 },
    ],
  }
  await admin('PUT /pools/rugs', { rule: "category = 'Rugs'", score, description: 'For the floor' })
  await admin('POST /pools/rugs/publish', {})
  const rugs = products.filter((p) => p.category === 'Rugs')
  const page = await open('viewer', '/pools')
  await page.getByRole('link', { name: 'new-in' }).waitFor()
  await check(page, 'pools')
  const editing = button(page, /^(New pool|More actions|Save draft|Publish|Review and publish)$/)
  expect(await editing.count()).toBe(0)
  await page.getByRole('textbox', { name: 'Search pools' }).fill('floor')
  await expect.poll(() => page.locator('.pool-name').allInnerTexts()).toEqual(['rugs'])
  await page.getByRole('link', { name: 'rugs' }).click()

  await page.locator('.product-title').first().click()
  await textOf(region(page, 'Why')).toMatch(/In rugs, at place 1[^]*Price[^]*weight 0.7[^]*Rating/)
  await check(page, 'pool-why-score')
  await button(page, 'Close').click()
  await tab(page, 'Definition')
  await page.getByText('0.7 × Price + 0.3 × Rating').waitFor()
  expect(await editing.count()).toBe(0)

  await tab(page, 'Refine')
  await ruleText(page).fill('price < 30')
  await textOf(page.getByRole('group', { name: 'Members that match' })).toContain(
    `${rugs.filter((p) => p.price < 30).length} / ${rugs.length}`,
  )
  await page.locator('.remaining').waitFor()
  await expect.poll(() => region(page, 'Results').getByText('P0001').count()).toBe(0)
  await check(page, 'pool-refine')

  await tab(page, 'Overlap')
  const both = rugs.filter((p) => p.listed >= daysAgo(30)).length
  await textOf(
    page
      .getByRole('row', { name: /new-in/ })
      .getByRole('cell')
      .nth(2),
  ).toBe(String(both))
  await check(page, 'pool-overlap')

  await page.goto('/pools/new-in/performance?show=orders:rows')
  const yesterdays = new Set(products.filter((p) => p.listed >= daysAgo(31)).map((p) => p.sku))
  const sold = orders.filter((order) => order.ordered_at.startsWith(daysAgo(1)) && yesterdays.has(order.sku)).length
  await textOf(
    page
      .getByRole('row', { name: daysAgo(1) })
      .getByRole('cell')
      .nth(1),
  ).toBe(String(sold))
  await page.locator('canvas').first().waitFor()
  await check(page, 'pool-performance')
})

test('a merchant proposes and withdraws, an operator decides, and the accepted price is published', async () => {
  await admin('POST /users', { name: 'stall', role: 'merchant', password: server.password })
  const page = await open('operator', '/pools')
  await button(page, 'New pool').click()
  await page.getByLabel('Name').fill('sale')
  await button(page, 'Create').click()
  await page.getByRole('switch', { name: 'Take proposals' }).click()
  await button(page, 'Add a field').click()
  await page.getByLabel('Field name').fill('promo')
  await button(page, 'Add a check').click()
  await page.getByLabel('Name of the check').fill('a fifth off')
  await page.getByLabel('Rule of the check').fill('promo <= price * 0.8')
  await textOf(region(page, 'Preview')).toContain('Members come from the accepted proposals')
  await check(page, 'pool-editor-call')
  await button(page, 'Save draft').click()
  await page.getByText('Version 2, saved by operator').waitFor()

  const merchant = await open('stall', '/', { colorScheme: 'dark' })
  await merchant.getByText('No proposals yet').waitFor()
  expect(await merchant.getByRole('banner').getByRole('navigation').innerText()).toBe('My proposals')
  await check(merchant, 'merchant-invitations')
  await merchant.getByRole('link', { name: 'sale' }).click()
  const template = await exported(merchant, 'Template')
  await upload(merchant, button(merchant, 'Upload a file'), `${template}P0005,1.50\nP0010,2\nP0015,999\nP0020,cheap\n`)
  await textOf(region(merchant, 'Result of your submission')).toMatch(/2 passed[^]*4\s+P0015\s+Fails “a fifth off”\s+5\s+P0020/)
  await check(merchant, 'merchant')
  await merchant.getByLabel('Product key').fill('P0025')
  await merchant.getByLabel('promo').fill('3')
  await merchant.keyboard.press('Enter')
  await merchant.getByRole('checkbox', { name: 'Select P0025' }).click()
  await confirm(merchant, 'Withdraw')

  await tab(page, 'Proposals')
  await page.getByRole('checkbox', { name: 'Select P0010' }).click()
  await check(page, 'pool-inbox')
  await confirm(page, 'Reject 1 selected', { ok: 'Reject', note: 'Out of season' })
  await confirm(page, 'Accept all 1 pending', { ok: 'Accept' })
  expect(await exported(page)).toMatch(/P0005.*accepted[^]*P0010.*rejected[^]*P0015.*failed[^]*P0025.*withdrawn/)
  await tab(page, 'Review')
  await textOf(region(page, 'Proposals')).toMatch(/P0005[^]*stall · promo: 1.5/)
  await check(page, 'pool-review')
  await confirm(page, 'Publish')
  expect(await admin('GET /pools/sale/members')).toMatchObject({ items: [{ key: 'P0005', fields: { promo: 1.5 } }] })

  await button(merchant, 'Refresh').click()
  await textOf(merchant.getByRole('row', { name: /P0010/ })).toMatch(/Rejected\s+Out of season/)
})
