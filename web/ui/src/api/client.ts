import { QueryClient } from '@tanstack/react-query'
import createClient from 'openapi-fetch'
import { language } from '../kit/language'
import type { components, paths } from './schema'
import { worded } from './wording'

export type Schemas = components['schemas']

/** A problem document. Its message says the cause and the way out, in the user's language. */
export class ApiError extends Error {
  constructor(readonly problem: Schemas['Problem']) {
    super()
  }

  override get message() {
    return worded(this.problem, language.get())
  }
}

/** Which refusal an error is. Test this, and never the message. */
export const codeOf = (error: unknown) => (error instanceof ApiError ? error.problem.reason?.code : undefined)

/** The HTTP status of an error, or 0 if the server never answered. */
export const statusOf = (error: unknown) => (error instanceof ApiError ? error.problem.status : 0)

/** A token stands in for a session until its tab closes. */
export const tokenKey = 'assort.token'

export const queries = new QueryClient({
  defaultOptions: {
    queries: { staleTime: 5000, networkMode: 'always', retry: (failures, error) => statusOf(error) === 0 && failures < 2 },
    mutations: { networkMode: 'always' },
  },
})

export const api = createClient<paths>()

api.use({
  onRequest({ request }) {
    const token = sessionStorage.getItem(tokenKey)
    if (token) request.headers.set('Authorization', `Bearer ${token}`)
  },
  onResponse({ response, schemaPath }) {
    const ended = response.status === 401 && schemaPath.startsWith('/api/') && schemaPath !== '/api/v1/me'
    if (ended) void queries.invalidateQueries({ queryKey: ['me'] })
  },
})

type Call<T> = Promise<{ data?: T; error?: unknown; response: Response }>

/** The body of a call's answer; a refusal is thrown as an ApiError. */
export async function ask<T>(call: Call<T>): Promise<T> {
  const { data, error, response } = await call
  if (response.ok) return data as T
  const fromProxy = { type: 'about:blank', title: '', status: response.status, detail: `HTTP ${response.status}` }
  throw new ApiError({ ...fromProxy, ...(typeof error === 'object' ? error : {}) })
}

/** Saves the answer of a call made with `parseAs: 'blob'`. */
export async function download(name: string, call: Call<Blob>) {
  saveFile(name, await ask(call))
}

export function saveFile(name: string, content: Blob) {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(content), download: name })
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}
