import { having, narrowed } from '../rule/tree'
import type { Cells } from './lines'
import { spanOf, within } from './periods'
import { timeOf, type State } from './state'
import type { Subject } from './subject'

/** Whether there is anything inside a group's value. There is none in an hour, or in the rest. */
export const opens = (subject: Subject, cells: Cells, dimension: string) =>
  dimension.startsWith('time:')
    ? dimension !== timeOf('hour') && cells[dimension] != null
    : dimension in cells && !!subject.find(dimension)

/** The question one step inside a group: a period in finer steps, a category by the level below, any other value alone. */
export async function drilled(state: State, subject: Subject, cells: Cells, dimensions: string[]): Promise<Partial<State>> {
  let next = { ...state }
  for (const name of dimensions.filter((name) => opens(subject, cells, name))) {
    const field = subject.find(name)
    if (state.grain && state.grain !== 'hour' && name === timeOf(state.grain)) {
      next = { ...next, ...within(state.grain, String(cells[name]), spanOf(state.range, subject.latest)) }
    } else if (field) {
      const side = field.column ? 'where' : 'rule'
      next[side] = await narrowed(next[side], [having({ name: field.bare, type: field.type }, cells[name])])
      const level = subject.tree.indexOf(field.name)
      const below = level < 0 ? undefined : (subject.tree[level + 1] ?? subject.leaf)
      next.by = [...new Set(next.by.flatMap((one) => (one === name ? (below ?? []) : one)))]
    }
  }
  if (next.by.length || (subject.timed && next.grain)) return next
  return subject.timed ? { ...next, grain: 'day' } : { ...next, by: subject.tree.slice(0, 1) }
}
