import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { chinese } from './chinese'
import { worded } from './wording'

test('a Chinese message uses only the values that the server gives with its code', () => {
  const table = readFileSync(new URL('../../../api/reasoncodes.go', import.meta.url), 'utf8')
  const entries = [...table.matchAll(/: +"([a-z_ ]+)",$/gm)].map(([, entry = '']) => entry.split(' '))
  expect(new Set(entries.map(([code]) => code))).toEqual(new Set(Object.keys(chinese)))
  for (const [code, ...names] of entries)
    for (const [, name] of chinese[code as keyof typeof chinese].matchAll(/\{(\w+)\}/g)) expect(names, code).toContain(name)
})

test('a value stays as it is, whatever it looks like', () => {
  const reason = { code: 'unknown_tag', place: 'rule', params: { tag: '{nearest} $&', nearest: 'price' } } as const
  expect(worded({ status: 400, detail: '', reason }, 'zh-CN')).toBe('规则：没有标签“{nearest} $&”。是否想输入“price”？')
})

test('a message with no code keeps its detail', () => {
  expect(worded({ status: 409, detail: 'rare' }, 'zh-CN')).toBe('与当前状态冲突：rare')
  expect(worded({ status: 409, detail: 'rare' }, 'en')).toBe('rare')
})
