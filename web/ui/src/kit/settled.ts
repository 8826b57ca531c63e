import { startTransition, useEffect, useState } from 'react'

/** The value, once it has stopped changing. For what is costly to follow; compare-by-identity applies. */
export function useSettled<T>(value: T, ms = 120): T {
  const [settled, setSettled] = useState(value)
  useEffect(() => {
    const timer = setTimeout(() => startTransition(() => setSettled(value)), ms)
    return () => clearTimeout(timer)
  }, [value, ms])
  return settled
}
