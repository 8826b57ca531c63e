import { useSyncExternalStore } from 'react'

/** A preference that this browser keeps, and that every component sees change at once. */
export function stored<T>(name: string, initial: () => T) {
  const key = `assort.${name}`
  const listeners = new Set<() => void>()
  let value: T | undefined
  const get = () => (value ??= (JSON.parse(localStorage.getItem(key) ?? 'null') as T | null) ?? initial())
  const subscribe = (listener: () => void) => {
    listeners.add(listener)
    return () => listeners.delete(listener)
  }
  return {
    get,
    set(next: T) {
      value = next
      localStorage.setItem(key, JSON.stringify(next))
      listeners.forEach((listener) => listener())
    },
    use: function useStored() {
      return useSyncExternalStore(subscribe, get)
    },
  }
}
