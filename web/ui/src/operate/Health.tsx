import { useQuery } from '@tanstack/react-query'
import { Button } from 'antd'
import { api, ask } from '../api/client'
import { useCan } from '../app/session'
import { Badge, Card, Page } from '../kit/layout'
import { Listing } from '../kit/Listing'
import { Loaded } from '../kit/states'
import { Clusters } from './Clusters'
import { Lag } from './Lag'
import { useOperateMessages } from './messages'
import { Servers } from './Servers'

const tones = { ok: 'good', warning: 'warn', failure: 'bad' } as const
const urgency = { failure: 0, warning: 1, ok: 2 }

/** Why the server is not ready, or '' if it is. */
async function readiness(): Promise<string> {
  const answer = await fetch('/readyz')
  const problem = (await answer.json().catch(() => ({}))) as { detail?: string }
  return answer.ok ? '' : (problem.detail ?? `HTTP ${answer.status}`)
}

export function Health() {
  const { health: t, parts } = useOperateMessages()
  const operates = useCan('builds:run')
  const ready = useQuery({ queryKey: ['ready'], queryFn: readiness, refetchInterval: 5000 })
  const live = useQuery({ queryKey: ['live'], queryFn: () => ask(api.GET('/api/v1/live')), refetchInterval: 5000 }).data
  return (
    <Page title={parts.health} about={t.about}>
      <Card>
        <Loaded query={ready}>
          {(trouble) => (
            <p className="row" role="status">
              <Badge tone={trouble ? 'bad' : 'good'}>{trouble ? t.notReady : t.ready}</Badge>
              {trouble || t.readyAbout}
            </p>
          )}
        </Loaded>
      </Card>
      {operates && <Servers />}
      {operates && <Clusters />}
      {!!live?.tags.length && <Lag engines={live.engines} />}
      {operates && <Checks />}
    </Page>
  )
}

function Checks() {
  const t = useOperateMessages().health
  const query = useQuery({ queryKey: ['doctor'], queryFn: () => ask(api.GET('/api/v1/doctor')), refetchInterval: 30_000 })
  const names: Record<string, string> = t.checks
  const again = (
    <Button loading={query.isRefetching} onClick={() => query.refetch()}>
      {t.again}
    </Button>
  )
  return (
    <Card title={t.title} actions={again} flush>
      <Loaded query={query}>
        {({ findings }) => (
          <Listing
            label={t.title}
            rows={findings?.toSorted((a, b) => urgency[a.status] - urgency[b.status]) ?? []}
            columns={[
              { title: t.check, cell: ({ check }) => <b>{names[check] ?? check}</b> },
              { title: t.state, cell: ({ status }) => <Badge tone={tones[status]}>{t.states[status]}</Badge> },
              {
                title: t.found,
                kind: 'text',
                cell: ({ detail, fix }) => (
                  <>
                    {detail}
                    {fix && <div className="muted small">{t.fix(fix)}</div>}
                  </>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  )
}
