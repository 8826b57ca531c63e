import { once } from 'node:events'
import { appendFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { expect, inject, onTestFinished, test } from 'vitest'
import { admin, check, newPage, open, server, textOf } from './harness.ts'
import { call, serve } from './server.ts'
import { daysAgo, markup, products } from './shop.ts'

/** ClickHouse may keep no query log for the advisor, and a refresh may fall between a new password and its session. */
const refusals = /^409 \/api\/v1\/advice|^401 /

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
const dialog = (page: Page) => page.getByRole('dialog').last()
const row = (page: Page, hasText: string | RegExp) => page.getByRole('row').filter({ hasText })
const go = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Parts of Operate' }).getByRole('link', { name, exact: true }).click()
const confirm = (page: Page, name: string) => dialog(page).getByRole('button', { name, exact: true }).click()

async function choose(page: Page, select: string, option: string | RegExp) {
  const box = dialog(page).getByRole('combobox', { name: select })
  await box.click()
  await page.locator('.ant-select-dropdown:visible').getByText(option).click()
  await box.blur()
}

test('a first build is started and read, and a held one is released and rolled back', async () => {
  const { server, stop } = await serve(inject('program'))
  onTestFinished(stop)
  appendFileSync(join(server.folder, 'products.csv'), `\n${markup},too few`)
  const page = await newPage({ baseURL: server.url })
  await page.addInitScript((token) => sessionStorage.setItem('assort.token', token), server.token)
  const state = () => expect.poll(() => page.locator('.page > .heading .badge').innerText(), { timeout: 180_000 })
  await page.goto('/operate')
  await page.getByText('Nothing has been built yet').waitFor()
  await button(page, 'Start a build').click()
  await confirm(page, 'Start')
  await state().toBe('In service')
  const lamps = products.filter((product) => product.category === 'Lamps').length
  await textOf(row(page, 'Lamps')).toMatch(new RegExp(`(\\s+${lamps}){2,3}\\s+Agrees`))
  await textOf(page.getByRole('table', { name: 'Rejected rows' })).toContain(markup)
  await check(page, 'operate-build')

  await call(server, 'POST /builds', { day: daysAgo(1), skip_search: true })
  await page.goto('/operate/builds/2')
  await state().toBe('Held')
  await button(page, 'Release').click()
  await check(page, 'operate-release')
  await confirm(page, 'Release')
  await state().toBe('In service')
  await go(page, 'Builds')
  await page.getByRole('table', { name: 'Builds' }).waitFor()
  await button(page, 'Roll back').click()
  await confirm(page, 'Roll back')
  await textOf(row(page, 'Build 2')).toContain('Rolled back')
  await textOf(row(page, 'Build 1')).toContain('In service')
  await check(page, 'operate-builds')
})

test('a viewer reads tags, live lag and streams, and is offered nothing to change', async () => {
  const read_at = new Date().toISOString()
  await admin('POST /streams/meters/rows', [
    { meter: 'M1', read_at, litres: 900 },
    { meter: 'M2', read_at, litres: -1 },
  ])
  const page = await open('viewer', '/operate')
  await row(page, 'In service').waitFor()
  expect(await page.locator('.page').getByRole('button').allInnerTexts()).toEqual([])
  expect(await page.getByRole('link', { name: /Users|Webhooks|Audit/ }).count()).toBe(0)

  await go(page, 'Tags')
  await button(page, 'Listed on').click()
  await dialog(page).getByRole('link', { name: 'new-in', exact: true }).waitFor()
  await page.goBack()
  await page.getByLabel('Search tags').fill('reviews')
  await textOf(page.locator('tbody')).toMatch(/^Rating[^]*90\.8%/)
  await button(page, 'Rating').click()
  await page
    .getByRole('link', { name: `See the products that lack it (${products.filter((one) => !one.rating).length})` })
    .waitFor()
  await check(page, 'operate-tag')
  await page.keyboard.press('Escape')

  await go(page, 'Live tags')
  await textOf(row(page, 'ClickHouse')).toContain('Up to date')
  await check(page, 'operate-live')
  await go(page, 'Streams')
  await textOf(row(page, 'leak')).toMatch(/Firing \(1\)\s+M1/)
  await textOf(row(page, 'M2')).toContain('not negative')
  await check(page, 'operate-streams')
  await page.getByRole('link', { name: 'Analyse it' }).click()
  await textOf(page.locator('.totals b')).toBe('1')
})

test('an admin adds a user and a webhook, the user makes a token and a password, and the log has it all', async () => {
  const received: string[] = []
  const receiver = createServer((request, response) => {
    received.push(String(request.headers['webhook-id']))
    response.end()
  }).listen(0, '127.0.0.1')
  onTestFinished(() => void receiver.close())
  await once(receiver, 'listening')

  const page = await open('admin', '/operate/health')
  await textOf(row(page, /^ClickHouse\s*Fine/).first()).toContain('Fine')
  await textOf(page.getByRole('table', { name: 'ClickHouse' })).toMatch(/Fine\s+1\s+1\s+600/)
  await check(page, 'operate-health')
  await go(page, 'Users and teams')
  await button(page, 'Add a team').click()
  await dialog(page).getByLabel('Name').fill('kites')
  await page.keyboard.press('Enter')
  await row(page, 'kites').waitFor()
  await button(page, 'Add a user').click()
  await dialog(page).getByLabel('Name').fill('newcomer')
  await dialog(page).getByLabel('Password').fill(server.password)
  await choose(page, 'Role', /^Operator/)
  await choose(page, 'Teams', 'kites')
  await check(page, 'operate-new-user')
  await confirm(page, 'Add')
  await textOf(row(page, /^newcomer/)).toMatch(/Operator\s+kites/)

  await go(page, 'Webhooks')
  await button(page, 'Add a webhook').click()
  await dialog(page).getByLabel('Name').fill('chat')
  await dialog(page)
    .getByLabel('URL')
    .fill(`http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hook`)
  await choose(page, 'Events', 'build.failed')
  await confirm(page, 'Add')
  onTestFinished(async () => void (await admin('DELETE /webhooks/chat')))
  await page.getByText(/^whsec_/).waitFor()
  await confirm(page, 'I have copied it')
  await page.getByRole('link', { name: 'chat' }).click()
  await button(page, 'Send a test').click()
  await textOf(row(page, 'webhook.test')).toContain('Delivered')
  await button(page, 'Send again').click()
  await expect.poll(() => received).toEqual([received[0], received[0]])
  await check(page, 'operate-deliveries')

  const own = await open('newcomer', '/operate/advisor', { locale: 'zh-CN', colorScheme: 'dark', refusals })
  await check(own, 'operate-advisor-dark')
  await button(own, 'newcomer').click()
  await button(own, '新建令牌').click()
  await dialog(own).getByLabel('名称').fill('mailer')
  await choose(own, '商品池', /^new-in$/)
  await confirm(own, '创建')
  const headers = { Authorization: `Bearer ${await own.locator('.ant-modal pre').innerText()}` }
  const status = async (path: string) => (await fetch(`${server.url}/api/v1${path}`, { headers })).status
  expect([await status('/pools/new-in/members'), await status('/tags')]).toEqual([200, 403])
  await confirm(own, '我已复制')
  await check(own, 'operate-account-dark')
  await button(own, '撤销').click()
  await confirm(own, '撤销')
  await expect.poll(() => status('/pools/new-in/members')).toBe(401)
  const password = `new ${server.password}`
  await button(own, '修改密码').click()
  await own.getByLabel('当前密码').fill(server.password)
  for (const input of await own.locator('[autocomplete=new-password]').all()) await input.fill(password)
  await confirm(own, '保存')
  await own.getByText('密码已修改').waitFor()
  expect((await own.request.get('/api/v1/me')).status(), 'still signed in').toBe(200)
  expect((await own.request.post('/auth/sign-in', { data: { name: 'newcomer', password } })).status()).toBe(200)

  await go(page, 'Audit log')
  await page.getByLabel('Who').fill('newcomer')
  await page.getByLabel('Action').fill('token')
  await expect.poll(() => page.locator('tbody td:nth-child(3)').allInnerTexts()).toEqual(['token.revoke', 'token.create'])
  await check(page, 'operate-audit')
})
