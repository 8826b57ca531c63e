import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { commandsFor } from './curl'

test("a pool's name and a product's key reach curl as they are, whatever they hold", () => {
  const [pool, keys] = ["O'Neil & co (new)!", ['$(echo no) `echo no` \' " \\ \n']]
  const script = `curl() { printf '%s\\0' "$@"; }; ${commandsFor('http://shop.example', pool, keys).membership}`
  const words = execFileSync('bash', ['-c', script], { encoding: 'utf8' }).split('\0')
  expect(JSON.parse(words.at(-2) ?? '')).toEqual({ keys, pools: [pool] })
})
