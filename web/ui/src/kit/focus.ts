import type { KeyboardEvent } from 'react'

/**
 * Whenever what has the focus is taken away, as a dialog, a menu or a removed row is, the focus goes back to the last
 * thing that had it on this screen. The browser would drop it, and the next Tab would start from the top.
 */
export function keepFocus() {
  let trail: { element: HTMLElement; path: string }[] = []
  addEventListener('focusin', ({ target }) => {
    if (!(target instanceof HTMLElement)) return
    const others = trail.filter(({ element }) => element.isConnected && element !== target)
    trail = [...others.slice(-100), { element: target, path: location.pathname }]
  })
  const lost = () => document.activeElement === document.body && trail.at(-1)?.element.isConnected === false
  const restore = () => {
    const earlier = trail.filter(({ path }) => path === location.pathname).map(({ element }) => element)
    for (const element of [...earlier.reverse(), document.querySelector('main')])
      if (lost()) element?.focus({ preventScroll: true })
  }
  // The frame's wait lets a component that places the focus itself go first.
  new MutationObserver(() => lost() && requestAnimationFrame(restore)).observe(document.body, { childList: true, subtree: true })
}

/** The keys of a popup, which lies at the page's end: Escape, or Tab past either edge, closes it. `close` must focus its button. */
export function closeOnLeaving(event: KeyboardEvent<HTMLElement>, close: () => void) {
  const { key, shiftKey, target, currentTarget: popup } = event
  if (key === 'Escape' && !event.nativeEvent.isComposing) {
    event.stopPropagation()
    close()
  } else if (key === 'Tab') {
    const stops = [...popup.querySelectorAll<HTMLElement>('*')].filter(
      (stop) => stop.tabIndex >= 0 && !stop.matches(':disabled, [type=radio]:not(:checked)'),
    )
    if (shiftKey ? target !== stops[0] && target !== popup : target !== stops.at(-1)) return
    if (shiftKey) event.preventDefault()
    close()
  }
}
