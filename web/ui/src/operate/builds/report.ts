import type { Schemas } from '../../api/client'

export type Report = Schemas['Build']

/** Each source, followed by its lookups. */
export const sourcesOf = (build: Report) => build.sources.flatMap((source) => [source, ...(source.lookups ?? [])])

export const rejectedIn = (build: Report) => sourcesOf(build).reduce((sum, source) => sum + source.rejected, 0)

export const secondsOf = ({ started, finished }: Report) =>
  Math.max(0, (finished ? Date.parse(finished) : Date.now()) - Date.parse(started)) / 1000

const stageOrder = [
  'sweep',
  'read sources',
  'create tables',
  'load clickhouse',
  'reconcile clickhouse',
  'load search',
  'reconcile search',
  'copy to clusters',
  'judge',
  'pools',
  'publish',
] as const

interface Step {
  name: string
  state: 'done' | 'running' | 'failed' | 'waiting'
  seconds?: number
}

/** The stages that a build has been through, and those ahead of one that runs or has failed. */
export function stepsOf({ state, stage, stages }: Pick<Report, 'state' | 'stage' | 'stages'>): Step[] {
  const times = new Map(stages?.map(({ name, seconds }) => [name, seconds]))
  const names = [...new Set<string>([...stageOrder, ...times.keys(), ...(stage ? [stage] : [])])]
  const ended = { published: names.length, held: names.indexOf('pools') }
  const at = state === 'published' || state === 'held' ? ended[state] : names.indexOf(stage ?? 'sweep')
  return names.flatMap((name, i): Step | [] => {
    const seconds = times.get(name)
    if (seconds !== undefined) return { name, state: 'done', seconds }
    if (name === 'copy to clusters' && i !== at) return [] // most have only one
    if (i < at) return name.endsWith(' search') ? [] : { name, state: 'done' } // there may be no search engine
    return { name, state: i === at && (state === 'running' || state === 'failed') ? state : 'waiting' }
  })
}
