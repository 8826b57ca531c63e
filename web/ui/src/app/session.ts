import { createContext, use } from 'react'
import { api, ask, queries, statusOf, tokenKey, type Schemas } from '../api/client'

export type Me = Schemas['Me']
export type Permission = Me['can'][number]

export const MeContext = createContext<Me>({ name: '', role: '', can: [] })

export const useMe = () => use(MeContext)

/** Whether the user has a permission. Leave out every control that they cannot use. */
export const useCan = (permission: Permission) => useMe().can.includes(permission)

/** Who is signed in, or null. */
export async function findMe(): Promise<Me | null> {
  try {
    return await ask(api.GET('/api/v1/me'))
  } catch (error) {
    if (statusOf(error) !== 401) throw error
    sessionStorage.removeItem(tokenKey)
    return null
  }
}

/** Forgets all that was loaded for the last user, and finds out who is signed in now. */
export async function changeUser() {
  queries.removeQueries({ predicate: (query) => query.queryKey[0] !== 'me' })
  await queries.invalidateQueries({ queryKey: ['me'] })
}

export async function signOut() {
  sessionStorage.removeItem(tokenKey)
  await ask(api.POST('/auth/sign-out'))
  location.assign('/')
}

/** Signs in by the link that `assort demo` prints, if that is the address. It resolves to what went wrong. */
export async function followLink(): Promise<Error | undefined> {
  const code = /^#link=(\w+)$/.exec(location.hash)?.[1]
  if (!code) return undefined
  history.replaceState(null, '', location.pathname + location.search)
  sessionStorage.removeItem(tokenKey)
  return ask(api.POST('/auth/link', { body: { code } })).then(
    () => undefined,
    (error: Error) => error,
  )
}
