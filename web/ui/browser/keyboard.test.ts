import type { Locator, Page } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { button, region, ruleText } from './controls.ts'
import { admin, open, textOf } from './harness.ts'
import { products } from './shop.ts'

const isFocused = (target: Locator) => target.evaluateAll((found) => found.some((one) => one === document.activeElement))
const focusIsOn = (target: Locator) => expect.poll(() => isFocused(target), { message: String(target) }).toBe(true)

/** What has the focus, unless that is in view and marked. An input has its caret. */
function unseenFocus() {
  const at = document.activeElement as HTMLElement
  const { top, bottom } = at.getBoundingClientRect()
  const marked = at.isContentEditable || at.matches('input, textarea') || getComputedStyle(at).outlineStyle !== 'none'
  return marked && bottom > 0 && top < innerHeight ? '' : at.outerHTML.slice(0, 200)
}

/** Presses Tab until the target has the focus, which must show at every stop on the way. */
async function tabTo(target: Locator, key: 'Tab' | 'Shift+Tab' = 'Tab') {
  const page = target.page()
  await target.waitFor()
  for (let presses = 0; presses < 45; presses++) {
    await page.keyboard.press(key)
    await expect.poll(() => page.evaluate(unseenFocus), { message: `on the way to ${String(target)}` }).toBe('')
    if (await isFocused(target)) return
  }
  throw new Error(`${key} does not reach ${String(target)}`)
}

async function press(target: Locator, key?: 'Shift+Tab') {
  await tabTo(target, key)
  await target.page().keyboard.press('Enter')
}

async function enter(page: Page, into: Locator, text: string) {
  await focusIsOn(into)
  await page.keyboard.insertText(text)
  await page.keyboard.press('Enter')
}

test('an operator selects, pins, narrows, exports, saves and publishes with no mouse', async () => {
  onTestFinished(async () => void (await admin('DELETE /pools/by-keys')))
  const page = await open('operator', '/')
  const { keyboard } = page
  const [dialog, search] = [page.getByRole('dialog'), page.getByRole('combobox', { name: 'Search tags' })]
  const dear = products.filter(({ price }) => price >= 20)
  await press(button(page, 'Skip to the content'))

  await press(button(page, 'Add condition'))
  await enter(page, search, 'price')
  await enter(page, page.getByRole('group', { name: 'Price' }).getByRole('textbox'), '20')
  await textOf(page.locator('.count b')).toBe(String(dear.length))

  // A popup leads back to the page, and not past its end.
  await press(button(page, 'Columns'))
  await focusIsOn(search)
  await keyboard.press('Shift+Tab')
  await focusIsOn(button(page, 'Columns'))

  const title = (row: number) => button(page, dear[row]?.title ?? '')
  await textOf(page.locator('.product-title').first()).toBe(dear[0]?.title)
  await page.getByRole('columnheader').nth(1).getByText('Price').waitFor()
  await tabTo(title(0))
  await keyboard.press('ArrowDown')
  await focusIsOn(title(1))
  await keyboard.press('Enter')
  await dialog.getByText('In pools').waitFor()
  await keyboard.press('Escape')
  await dialog.waitFor({ state: 'detached' })
  await focusIsOn(title(1))
  await press(button(page, `Pin ${dear[1]?.sku}`))

  // The results have no end, and yet the charts come next.
  await press(region(page, 'Breakdown').getByRole('button', { name: /^Home/ }))
  await textOf(ruleText(page)).toBe("price >= 20 and department = 'Home'")

  await expect
    .poll(() => page.locator('.product-title').nth(2).innerText())
    .toBe(dear.filter((p) => p.department === 'Home')[2]?.title)
  await page.getByRole('columnheader', { name: 'Department' }).waitFor()
  await press(button(page, 'Remove condition').nth(1), 'Shift+Tab')
  await textOf(ruleText(page)).toBe('price >= 20')
  await focusIsOn(button(page, 'Add condition'))

  await press(button(page, 'Export'), 'Shift+Tab')
  await focusIsOn(page.getByRole('menuitem', { name: 'CSV' }))
  await Promise.all([page.waitForEvent('download'), keyboard.press('Enter')])
  await focusIsOn(button(page, 'Export'))

  await press(button(page, 'Save as pool'))
  await focusIsOn(dialog.getByLabel('Name'))
  await keyboard.press('Escape')
  await focusIsOn(button(page, 'Save as pool'))
  await keyboard.press('Enter')
  await enter(page, dialog.getByLabel('Name'), 'by-keys')

  await region(page, 'Preview').waitFor()
  await focusIsOn(page.getByRole('main'))
  await press(page.locator('.pool-tabs').getByRole('link', { name: 'Review' }))
  await press(button(page, 'Publish'))
  await press(button(dialog, 'Publish'))
  await page.getByText('Nothing to publish').waitFor()
  await expect.poll(() => page.evaluate(() => document.activeElement !== document.body)).toBe(true)
})
