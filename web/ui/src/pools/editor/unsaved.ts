import { useSyncExternalStore } from 'react'
import { useMe } from '../../app/session'
import { listeners } from '../../kit/listeners'
import type { Edit } from './edits'

const edits = new Map<string, Edit>()
const { subscribe, notify } = listeners()

addEventListener('beforeunload', (event) => edits.size > 0 && event.preventDefault())

/** The user's unsaved edit of a pool. It outlasts a visit to another screen, and the browser asks before dropping it. */
export function useUnsaved(pool: string) {
  const key = `${useMe().name}/${pool}`
  const set = (next: Edit | undefined | ((now?: Edit) => Edit | undefined)) => {
    const edit = typeof next === 'function' ? next(edits.get(key)) : next
    if (edit) edits.set(key, edit)
    else edits.delete(key)
    notify()
  }
  return [useSyncExternalStore(subscribe, () => edits.get(key)), set] as const
}
