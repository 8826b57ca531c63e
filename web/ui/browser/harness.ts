import axe from 'axe-core'
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core'
import { afterAll, beforeAll, expect, inject, onTestFinished } from 'vitest'
import { launch } from '../tools/chromium.js'
import { call, type Server } from './server.ts'

export const server = inject('server')

/** Calls the API as the administrator: `admin('PUT /pools/summer', {rule})`. */
export const admin = <T = unknown>(route: string, body?: unknown) => call<T>(server, route, body)

let browser: Browser
beforeAll(async () => {
  browser = await launch()
})
afterAll(() => browser.close())

interface Options extends BrowserContextOptions {
  /** Refusals that the test asks for, as `409 /api/v1/pools/x`. The browser logs each as an error. */
  refusals?: RegExp
}

/** A browser of its own, with nobody signed in. Any console error fails the test, and so does a request to another host. */
export async function newPage({ refusals, ...options }: Options = {}): Promise<Page> {
  const page = await browser.newPage({ baseURL: server.url, viewport: { width: 1280, height: 800 }, locale: 'en', ...options })
  page.setDefaultTimeout(30_000)
  const errors: string[] = []
  page.on('pageerror', (error) => errors.push(String(error.stack)))
  page.on(
    'request',
    (request) => /^(data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || errors.push(`loaded ${request.url()}`),
  )
  page.on('console', (message) => {
    const status = /^Failed to load resource.* status of (\d+)/.exec(message.text())?.[1]
    const text = status ? `${status} ${new URL(message.location().url).pathname}` : message.text()
    if (message.type() === 'error' && !(status && refusals?.test(text))) errors.push(text)
  })
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await keep(page, 'failure')
    await page.context().close()
    expect(errors, 'console errors').toEqual([])
  })
  return page
}

/** Opens a path as the user viewer, operator, approver or admin, or as one whom the test added with server.password. */
export async function open(
  user: string,
  path: string,
  { server: { url, password } = server, ...options }: Options & { server?: Server } = {},
): Promise<Page> {
  const page = await newPage({ baseURL: url, ...options })
  const answer = await page.request.post('/auth/sign-in', { data: { name: user, password } })
  expect(answer.status(), `signing in as ${user}`).toBe(200)
  await page.goto(path)
  return page
}

/** Waits for an element's text: `await textOf(count).toBe('12')`. */
export const textOf = (locator: Locator) => expect.poll(() => locator.innerText())

/** Fails on a serious or critical finding of axe, or on a page wider than its window. Call it in each state of a screen. */
export async function check(page: Page, name: string) {
  await expect.poll(() => page.locator('.loading').count()).toBe(0)
  await keep(page, name)
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source)
  const { violations } = await page.evaluate<axe.AxeResults>(`axe.run({ resultTypes: ['violations'] })`)
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
  expect
    .soft(
      serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`)),
      `axe, on ${name}`,
    )
    .toEqual([])
  expect(
    await page.evaluate(() => document.documentElement.scrollWidth - innerWidth),
    `overflow, on ${name}`,
  ).toBeLessThanOrEqual(0)
}

/** Saves a screenshot if SHOTS names a folder. */
async function keep(page: Page, name: string) {
  if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/${name}.png` })
}
