import { expect, inject, onTestFinished, test } from 'vitest'
import { check, newPage, server, textOf } from './harness.ts'
import { serve } from './server.ts'

test('a password opens the address that was asked for, and signing out ends that', async () => {
  // Signing out refuses whatever the screen was still loading.
  const page = await newPage({ refusals: /^401 / })
  await page.goto('/?rule=clearance')
  await page.getByLabel('Name').fill('viewer')
  await page.getByLabel('Password').fill('not the password')
  await page.keyboard.press('Enter')
  await textOf(page.getByRole('alert')).toBe('the name or the password is wrong')
  await check(page, 'sign-in')
  await page.getByLabel('Password').fill(server.password)
  await page.keyboard.press('Enter')
  await textOf(page.getByRole('textbox', { name: 'Rule as text' })).toBe('clearance')

  await page.getByRole('button', { name: '中文' }).click()
  await page.reload()
  await page.getByRole('button', { name: '退出登录' }).click()
  await page.waitForURL('/')
  await page.getByRole('heading', { name: '登录 assort' }).waitFor()
  await page.locator('[name=name]').fill('viewer')
  await page.locator('[name=password]').fill('not the password')
  await page.keyboard.press('Enter')
  await textOf(page.getByRole('alert')).toBe('用户名或密码错误')
  expect((await page.request.get('/api/v1/me')).status()).toBe(401)
})

test("a new server takes the administrator's token, and says what to do next", async () => {
  const { server, stop } = await serve(inject('program'))
  onTestFinished(stop)
  const page = await newPage({ baseURL: server.url, refusals: /^401 \/api\/v1\/me|^409 \/api\/v1\/tags/ })
  await page.goto('/')
  await page.getByRole('button', { name: 'Use a token' }).click()
  await page.getByLabel('Token').fill(server.token)
  await page.keyboard.press('Enter')
  await page.getByText('assort build', { exact: true }).waitFor()
  await check(page, 'first-steps')
})
