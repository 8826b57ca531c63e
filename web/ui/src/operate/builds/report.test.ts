import { expect, test } from 'vitest'
import { stepsOf } from './report'

const states = (build: Parameters<typeof stepsOf>[0]) => Object.fromEntries(stepsOf(build).map((step) => [step.name, step.state]))

test('a running build has stages behind it, one in hand and some ahead', () => {
  expect(states({ state: 'running', stage: 'create tables', stages: [{ name: 'read sources', seconds: 2 }] })).toMatchObject({
    sweep: 'done',
    'read sources': 'done',
    'create tables': 'running',
    judge: 'waiting',
  })
})

test('copying to clusters shows only where there is any, and leaves the later stages ahead', () => {
  expect(states({ state: 'running', stage: 'copy to clusters' })).toMatchObject({
    'copy to clusters': 'running',
    judge: 'waiting',
  })
  expect(states({ state: 'published' })).not.toHaveProperty('copy to clusters')
})

test('a failed build shows where it failed', () => {
  expect(states({ state: 'failed', stage: 'read sources' })).toMatchObject({ 'read sources': 'failed', publish: 'waiting' })
})

test('a held build is judged but not published, and claims no search stage that never ran', () => {
  const held = states({ state: 'held' })
  expect(held).toMatchObject({ judge: 'done', publish: 'waiting' })
  expect(held).not.toHaveProperty('load search')
})
