import { useLayoutEffect, useRef, type FocusEvent, type KeyboardEvent } from 'react'

const buttonsOf = (row?: Element | null) => [...(row?.querySelectorAll('button') ?? [])]

/** The props of a list or a table's body that Tab crosses in one row, however long it is. Up and Down change the row. */
export function useRowKeys<List extends HTMLElement>() {
  const ref = useRef<List>(null)
  const current = useRef<Element>(null)
  const markStops = () => {
    const rows = [...(ref.current?.querySelectorAll(':scope > :not([aria-hidden])') ?? [])]
    const stop = current.current?.isConnected ? current.current : rows[0]
    for (const row of rows) for (const button of buttonsOf(row)) button.tabIndex = row === stop ? 0 : -1
  }
  useLayoutEffect(markStops)
  return {
    ref,
    onFocus({ target }: FocusEvent) {
      current.current = target.closest('tr, li')
      markStops()
    },
    onKeyDown(event: KeyboardEvent) {
      if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return
      const row = current.current
      const next = event.key === 'ArrowDown' ? row?.nextElementSibling : row?.previousElementSibling
      event.preventDefault()
      buttonsOf(next)[buttonsOf(row).findIndex((button) => button === event.target)]?.focus()
    },
  }
}
