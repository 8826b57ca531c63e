import type { ReactNode } from 'react'

/** Links to the parts of a screen. */
export function TabBar({ label, children }: { label: string; children: ReactNode }) {
  return (
    <nav className="pool-tabs" aria-label={label}>
      {children}
    </nav>
  )
}
