import { useSyncExternalStore } from 'react'
import { listeners } from './listeners'

/** A preference that this browser keeps, and that every component sees change at once. */
export function stored<T>(name: string, initial: () => T) {
  const key = `assort.${name}`
  const { subscribe, notify } = listeners()
  let value: T | undefined
  const get = () => (value ??= (JSON.parse(localStorage.getItem(key) ?? 'null') as T | null) ?? initial())
  return {
    get,
    set(next: T) {
      value = next
      localStorage.setItem(key, JSON.stringify(next))
      notify()
    },
    use: function useStored() {
      return useSyncExternalStore(subscribe, get)
    },
  }
}
