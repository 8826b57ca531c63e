// Measures the time from a keystroke to the frame that shows the new count, against a running server:
//
//   ASSORT_TOKEN=... npm run latency -- http://127.0.0.1:8080 "brand != 'Acme' and price < 5"
//
// The rule must end with a number, to which a digit is added and from which it is then deleted.
import { launch } from './chromium.js'

const [server, rule] = process.argv.slice(2)
const browser = await launch()
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, locale: 'en' })
await page.addInitScript((token) => sessionStorage.setItem('assort.token', token), process.env.ASSORT_TOKEN ?? '')
const tools = await page.context().newCDPSession(page)
await tools.send('Performance.enable', { timeDomain: 'threadTicks' })
const busy = async () =>
  (await tools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value * 1000

const inputs = { builder: page.locator('.condition-values input').last(), text: page.locator('.cm-content') }
for (const [name, input] of Object.entries(inputs)) {
  await page.goto(`${server}/?${new URLSearchParams({ rule })}`)
  await input.press('Control+End')
  const [waits, works] = [[], []]
  for (let i = 0; i < 20; i++) {
    await page.waitForTimeout(1000)
    await page.evaluate(() => {
      const count = document.querySelector('.count b')
      let typed
      addEventListener('keydown', (event) => (typed = event.timeStamp), { once: true, capture: true })
      window.shown = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error('the count did not change; end the rule with a number that matters')), 20_000)
        const watching = new MutationObserver(() => {
          watching.disconnect()
          requestAnimationFrame(() => resolve(performance.now() - typed))
        })
        watching.observe(count, { characterData: true, childList: true, subtree: true })
      })
    })
    const before = await busy()
    await page.keyboard.press(i % 2 ? 'Backspace' : String(i / 2))
    const wait = await page.evaluate('shown')
    if (i % 2) continue // that count was known already
    waits.push(wait)
    works.push((await busy()) - before)
  }
  const at = (times, share) => times.toSorted((a, b) => a - b)[Math.floor((times.length - 1) * share)].toFixed(0)
  console.log(
    `${name}: median ${at(waits, 0.5)} ms, worst ${at(waits, 1)} ms; the page's own processor time ${at(works, 0.5)} ms`,
  )
}
await browser.close()
