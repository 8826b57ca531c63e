// Saves screenshots of a running server, in light English and dark Chinese:
//
//   ASSORT_TOKEN=... npm run shot -- http://127.0.0.1:8080 FOLDER /pools '/?rule=price<10'
import { launch } from './chromium.js'

const [server, folder, ...paths] = process.argv.slice(2)
const browser = await launch()
for (const [colorScheme, locale] of [
  ['light', 'en'],
  ['dark', 'zh-CN'],
]) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, colorScheme, locale })
  await page.addInitScript((token) => sessionStorage.setItem('assort.token', token), process.env.ASSORT_TOKEN ?? '')
  page.on('console', (message) => message.type() === 'error' && console.error(message.text()))
  page.on('pageerror', console.error)
  for (const [i, path] of paths.entries()) {
    await page.goto(server + path, { waitUntil: 'networkidle' })
    const file = `${folder}/${i + 1}-${colorScheme}.png`
    await page.screenshot({ path: file, fullPage: true })
    console.log(file)
  }
}
await browser.close()
