import type { Schemas } from '../api/client'
import { Badge } from '../kit/layout'
import { usePoolMessages } from './messages'

const tones = {
  live: 'good',
  inactive: undefined,
  draft: undefined,
  changed: 'accent',
  waiting: 'warn',
  frozen: 'accent',
  flagged: 'bad',
} as const

export type Status = keyof typeof tones
export const statuses = Object.keys(tones) as Status[]

export function statusesOf({ published, version }: Pick<Schemas['PoolSummary'], 'published' | 'version'>, waiting: boolean) {
  const found: Status[] = [published ? (published.active ? 'live' : 'inactive') : 'draft']
  if (published?.frozen) found.push('frozen')
  if (published?.flag) found.push('flagged')
  if (waiting) found.push('waiting')
  else if (published && published.version !== version) found.push('changed')
  return found
}

export function StatusBadges({ of }: { of: Status[] }) {
  const t = usePoolMessages()
  return (
    <span className="row wrap statuses">
      {of.map((status) => (
        <Badge key={status} tone={tones[status]}>
          {t.status[status]}
        </Badge>
      ))}
    </span>
  )
}
