import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, inject, onTestFinished, test } from 'vitest'
import { open } from './harness.ts'
import { build, call, serve } from './server.ts'
import { csv, daysAgo } from './shop.ts'

const marked = (what: string) => `<img src=x onerror=alert(1)>${what}"'><script>alert(1)</script>`
const [tag, about, value, title, note] = [marked('tag'), marked('about'), marked('value'), marked('title'), marked('note')]
const key = '<img src=x>/../#?'
const pool = "javascript:alert('%2F') &lt"
const path = `/pools/${encodeURIComponent(pool)}`
const query = (fields: Record<string, string>) => `?${new URLSearchParams(fields)}`

/** Notes every element that such text would make as markup, and all text that a chart draws. */
function watch() {
  const seen = { markup: [] as string[], drawn: [] as string[] }
  Object.assign(window, { seen })
  const harmful = '[onerror], [src=x], script:not([src]), [href^="javascript:" i], [src^="javascript:" i], [src^="data:text"]'
  const look = () => document.querySelectorAll(harmful).forEach((element) => seen.markup.push(element.outerHTML))
  new MutationObserver(look).observe(document, { childList: true, subtree: true, attributeFilter: ['src', 'href'] })
  const { fillText } = CanvasRenderingContext2D.prototype
  CanvasRenderingContext2D.prototype.fillText = function (...args) {
    seen.drawn.push(args[0])
    fillText.apply(this, args)
  }
}

test('names, values and titles that look like markup stay text on every screen', async () => {
  const program = inject('program')
  const { server, stop } = await serve(program, {
    products: { path: 'odd.csv', key: 'sku', title: 'title', category: [tag] },
    tags: { [tag]: { description: about, group: marked('group') }, price: { type: 'int', unit: marked('unit') } },
    sources: [],
    streams: [],
    search: { enabled: false },
  })
  onTestFinished(stop)
  const pictures = ['javascript:alert(1)', ' JavaScript:alert(1)//https://', 'data:text/html,<script>alert(1)</script>']
  const rows = pictures.map((image, i) => ({ sku: key + (i || ''), title, [tag]: value, image, price: i }))
  writeFileSync(join(server.folder, 'odd.csv'), csv(rows))
  build(program, server, daysAgo(0))
  const rule = `\`${tag}\` = '${value.replaceAll("'", "''")}'`
  await call(server, 'POST /users', { name: 'admin', role: 'admin', password: server.password })
  const proposals = { deadline: '2999-01-01T00:00:00Z' }
  const definition = { rule, description: about, note, caps: [{ per: tag, max: 2 }], include: [key], proposals }
  await call(server, `PUT ${path}`, definition)
  await call(server, `POST /invitations/${encodeURIComponent(pool)}/proposals?merchant=m`, { proposals: [{ key }] })
  await call(server, `POST ${path}/publish`, {})
  await call(server, `PUT ${path}`, { ...definition, require: rule })

  const page = await open('admin', '/operate/builds', { server, refusals: /^400 \/api\/v1\/(select|query|rules)/ })
  await page.evaluate(watch)
  const visit = (address: string) =>
    page.evaluate((address) => {
      history.pushState(null, '', address)
      dispatchEvent(new PopStateEvent('popstate'))
    }, address)
  const shows = async (...texts: string[]) => {
    for (const text of texts) await expect.poll(() => page.locator('body').textContent(), { message: page.url() }).toContain(text)
  }
  await page.getByRole('heading', { name: 'Builds' }).waitFor()

  // Each screen waits for some text that the one before lacks.
  const screens: [string, ...string[]][] = [
    ['/operate/builds/1', value],
    [`/operate/tags${query({ tag })}`, tag, about, value, pool, marked('group')],
    ['/operate/audit', 'pool.publish', pool],
    [`/${query({ rule, product: key })}`, title, tag, value, key, pool, marked('unit'), 'javascript:alert(1)'],
    ['/pools', pool, about],
    [`${path}/members${query({ product: key })}`, title, rule],
    [`${path}/versions`, note],
    [`${path}/proposals`, key, title],
    [`${path}/review`, rule],
    [`${path}/refine`, 'Select within this pool', title],
    [`${path}/definition`, rule, title, tag],
    [`${path}/integrate`, 'curl', pool],
    [`/analyse${query({ source: 'products', by: tag })}`, tag, value],
  ]
  for (const [address, ...texts] of screens) {
    await visit(address)
    await shows(...texts)
  }

  // The axis cuts the value short, so only the tooltip draws it whole.
  await expect
    .poll(async () => {
      await page.mouse.move(0, 0)
      await page.locator('canvas').first().hover()
      return page.evaluate('seen.drawn')
    })
    .toContain(value)

  await visit(`/${query({ rule: `\`${note}\` = 1` })}`)
  await page.getByRole('button', { name: '中文' }).click()
  await shows('没有标签“<img src=x onerror=alert(1)>note')
  await page.getByRole('button', { name: '添加条件', exact: true }).click()
  await shows(about)
  expect(await page.evaluate('seen.markup')).toEqual([])
})
