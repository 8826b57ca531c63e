/** The components that hear of a change to some state outside React, by `useSyncExternalStore`. */
export function listeners() {
  const all = new Set<() => void>()
  return {
    subscribe: (listener: () => void) => {
      all.add(listener)
      return () => all.delete(listener)
    },
    notify: () => all.forEach((listener) => listener()),
  }
}
