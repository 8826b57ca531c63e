import { execFileSync, spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'
import { daysAgo, writeShop } from './shop.ts'

export interface Server {
  url: string
  token: string
  password: string
  /** Holds assort.yaml and the shop's files. */
  folder: string
}

declare module 'vitest' {
  interface ProvidedContext {
    program: string
    server: Server
  }
}

/** Uses the engines that `make test` started, or else lets the server start its own. */
function engines(name: string) {
  const { ASSORT_TEST_CLICKHOUSE: clickhouse, ASSORT_TEST_SEARCH: search } = process.env
  const { host, username, password } = new URL(clickhouse ?? 'none:')
  return {
    ...(clickhouse && { clickhouse: { addresses: [host], user: username, password, database: name } }),
    ...(search && { search: { urls: [search], prefix: name } }),
  }
}

/** Serves the shop, not yet built, with these settings besides. */
export async function serve(program: string, settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'assort-browser-'))
  const secret = () => randomBytes(16).toString('hex')
  const token = secret()
  writeShop(folder, { ...engines(`browser_${secret().slice(0, 8)}`), ...settings })
  const child = spawn(program, ['serve', '--listen', '127.0.0.1:0'], {
    cwd: folder,
    env: { ...process.env, ASSORT_ADMIN_TOKEN: token },
  })
  const exited = once(child, 'exit')
  let log = ''
  const url = await new Promise<string>((resolve, reject) => {
    child.stderr.on('data', (more) => {
      const found = /url=(http:\S+)\s/.exec((log += String(more)))?.[1]
      if (found) resolve(found)
    })
    exited.then(() => reject(new Error(`assort serve stopped:\n${log}`)), reject)
  })
  const stop = async () => {
    child.kill()
    await exited
    rmSync(folder, { recursive: true })
  }
  return { server: { url, token, password: secret(), folder }, stop }
}

/** Calls the API as the administrator: `call(server, 'PUT /pools/summer', {rule})`. */
export async function call<T = unknown>(server: Server, route: string, body?: unknown): Promise<T> {
  const [method, path] = route.split(' ')
  const headers = { Authorization: `Bearer ${server.token}`, 'Content-Type': 'application/json' }
  const answer = await fetch(`${server.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) })
  const text = await answer.text()
  if (!answer.ok) throw new Error(`${route}: ${text}`)
  return JSON.parse(text || 'null') as T
}

/** Adds a user named after each role. */
export async function addUsers(server: Server) {
  for (const role of ['viewer', 'operator', 'approver', 'admin'])
    await call(server, 'POST /users', { name: role, role, password: server.password })
}

export function build(program: string, server: Server, day: string) {
  execFileSync(program, ['build', '--day', day], { cwd: server.folder, stdio: 'pipe' })
}

/** Gives every test one server, with yesterday's and today's builds and a user named after each role. */
export default async function setup(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), 'assort-program-'))
  const program = join(folder, 'assort')
  execFileSync('go', ['build', '-o', program, '../../cmd/assort'], { stdio: 'inherit' })
  const { server, stop } = await serve(program)
  const teardown = () => stop().then(() => rmSync(folder, { recursive: true }))
  try {
    await addUsers(server)
    build(program, server, daysAgo(1))
    await call(server, 'PUT /pools/new-in', { rule: 'listed within 30 days', sort: ['-listed'] })
    await call(server, 'POST /pools/new-in/publish', {})
    build(program, server, daysAgo(0))
  } catch (error) {
    await teardown()
    throw error
  }
  project.provide('program', program)
  project.provide('server', server)
  return teardown
}
