import { readFileSync } from 'node:fs'
import type { Locator, Page } from 'playwright-core'

export const button = (within: Page | Locator, name: string | RegExp) => within.getByRole('button', { name, exact: true })
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true })
export const ruleText = (page: Page) => page.getByRole('textbox', { name: 'Rule as text' })
export const tab = (page: Page, name: string) => page.locator('.pool-tabs').getByRole('link', { name }).click()

/** Picks from the list that is open. */
export const choose = (page: Page, text: string) =>
  page.locator('.ant-select-dropdown:visible').getByText(text, { exact: true }).click()
export const pickTag = (page: Page, label: string) =>
  page.locator('.tag-options').getByText(label, { exact: true }).last().click()

/** Presses a button, and then the one in the dialog that it opens, with a note if there is one. */
export async function confirm(page: Page, name: string, { ok = name, note = '' } = {}) {
  await button(page, name).click()
  const dialog = page.getByRole('dialog')
  if (note) await dialog.getByRole('textbox').fill(note)
  await button(dialog, ok).click()
  await dialog.waitFor({ state: 'detached' })
}

/** The CSV file that a download menu gives. */
export async function exported(page: Page, menu = 'Export') {
  await button(page, menu).click()
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('menuitem', { name: 'CSV' }).click()])
  return readFileSync(await download.path(), 'utf8')
}

export async function upload(page: Page, opener: Locator, text: string) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), opener.click()])
  await chooser.setFiles({ name: 'list.csv', mimeType: 'text/csv', buffer: Buffer.from(text) })
}
