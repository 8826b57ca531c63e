import { useCallback, useMemo, useRef, useSyncExternalStore } from 'react'
import { useLocation, useNavigate } from 'react-router'
import { listeners } from './listeners'

/** Longer state goes in the fragment, since proxies refuse long addresses. */
const longestQuery = 4000
/** Changes to one parameter that come closer than this are one step back. */
const burstMs = 800

const { subscribe, notify } = listeners()
export const addressNow = () => (location.search || location.hash).slice(1)

type AddressChange = Record<string, string | string[] | undefined>

/**
 * A screen's state, kept in the address so that links share it and Back undoes it. Unlike the router's
 * own parameters, a change shows at once, so an input can be bound to it.
 */
export function useAddress(): [URLSearchParams, (change: AddressChange, how?: { typing?: boolean }) => void] {
  useLocation()
  const navigate = useNavigate()
  const query = useSyncExternalStore(subscribe, addressNow)
  const last = useRef({ names: '', query: '', at: -Infinity })
  const change = useCallback(
    (change: AddressChange, how?: { typing?: boolean }) => {
      const before = addressNow()
      const next = new URLSearchParams(before)
      for (const [name, values] of Object.entries(change)) {
        next.delete(name)
        for (const value of [values ?? []].flat()) if (value) next.append(name, value)
      }
      next.sort()
      const query = next.toString()
      if (query === before) return
      const [names, at] = [how?.typing ? Object.keys(change).join() : '', performance.now()]
      const replace =
        names !== '' && names === last.current.names && before === last.current.query && at - last.current.at < burstMs
      last.current = { names, query, at }
      void navigate({ pathname: location.pathname, [query.length > longestQuery ? 'hash' : 'search']: query }, { replace })
      notify()
    },
    [navigate],
  )
  return [useMemo(() => new URLSearchParams(query), [query]), change]
}

/** The name in an address such as /pools/NAME/members. The router's own `useParams` takes a name's "%2F" for a slash. */
export const useNameInPath = () => decodeURIComponent(useLocation().pathname.split('/')[2] ?? '')
