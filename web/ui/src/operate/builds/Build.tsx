import { useQuery } from '@tanstack/react-query'
import { useParams } from 'react-router'
import { api, ask, type Schemas } from '../../api/client'
import { useFormat } from '../../kit/format'
import { Badge, Card, Page } from '../../kit/layout'
import { Listing } from '../../kit/Listing'
import { Loaded } from '../../kit/states'
import { Facts, Notice, Trouble, When } from '../pieces'
import { useUnits } from '../units'
import { Cancel, Release, RollBack } from './actions'
import { useBuildMessages } from './messages'
import { Reconciliation } from './Reconciliation'
import { Rejects } from './Rejects'
import { rejectedIn, secondsOf, sourcesOf, type Report } from './report'
import { Stages, State } from './Stages'

/** One build's report, which follows it while it runs. */
export function Build() {
  const [t, format, units] = [useBuildMessages(), useFormat(), useUnits()]
  const id = Number(useParams().id)
  const query = useQuery({
    queryKey: ['builds', 'one', id],
    queryFn: () => ask(api.GET('/api/v1/builds/{id}', { params: { path: { id } } })),
    refetchInterval: ({ state }) => !state.error && (state.data?.state === 'running' ? 500 : 5000),
  })
  const build = query.data
  const actions = build && (
    <>
      {build.state === 'running' && <Cancel build={build} />}
      {build.state === 'held' && !build.expired && <Release build={build} />}
      {build.serving && id > 1 && <RollBack build={build} />}
    </>
  )
  return (
    <Page title={t.build(id)} about={build && <State build={build} />} actions={actions}>
      <Loaded query={query}>
        {(build) => (
          <>
            {build.state === 'failed' && <Notice tone="bad" title={t.failedAbout} lines={[build.error]} />}
            {build.state === 'held' && <Notice tone="warn" title={t.heldAbout} lines={build.holds?.map((hold) => hold.reason)} />}
            <Notice tone="warn" title={t.warnings} lines={build.warnings} />
            <Card>
              <div className="stack" style={{ gap: 18 }}>
                <Facts
                  of={[
                    [t.day, build.day],
                    [t.products, build.products ? format.count(build.products) : '—'],
                    [t.started, format.moment(build.started)],
                    !!build.finished && [t.took, units.duration(secondsOf(build))],
                    [t.cause, build.scheduled ? t.scheduled : build.forced ? t.forced : t.manual],
                    build.pools && [t.snapshots, format.count(build.pools.snapshots)],
                    !!build.clusters?.length && [t.clusters, build.clusters.join(', ')],
                  ]}
                />
                <Stages build={build} />
              </div>
            </Card>
            {build.drift && <Drift drift={build.drift} />}
            {build.sources.length > 0 && <Sources build={build} />}
            {build.state !== 'running' && rejectedIn(build) > 0 && <Rejects key={id} build={build} />}
            {!!build.categories?.length && <Reconciliation build={build} />}
          </>
        )}
      </Loaded>
    </Page>
  )
}

function Drift({ drift: { added, removed, retyped } }: { drift: Schemas['Drift'] }) {
  const t = useBuildMessages().drift
  const changes = [
    [t.added, added],
    [t.removed, removed],
    [t.retyped, retyped?.map(({ tag, from, to }) => `${tag} (${from} → ${to})`)],
  ] as const
  const lines = changes.map(([change, names]) => (names?.length ? change(names.join(', ')) : undefined))
  return <Notice tone="warn" title={t.title} lines={lines} />
}

function Sources({ build }: { build: Report }) {
  const [t, format] = [useBuildMessages().sources, useFormat()]
  return (
    <Card title={t.title} flush>
      <Listing
        label={t.title}
        rows={sourcesOf(build)}
        columns={[
          {
            title: t.source,
            cell: (source) => (
              <span className="row">
                <b>{source.name}</b>
                {!build.sources.includes(source) && <Badge>{t.lookup}</Badge>}
                {source.stale && <Badge tone="warn">{t.stale}</Badge>}
                {build.unchanged?.includes(source.name) && <Badge>{t.unchanged}</Badge>}
              </span>
            ),
          },
          { title: t.modified, cell: (source) => <When time={source.modified} /> },
          { title: t.files, kind: 'figure', cell: (source) => format.count(source.files) },
          { title: t.rows, kind: 'figure', cell: (source) => format.count(source.rows) },
          { title: t.loaded, kind: 'figure', cell: (source) => format.count(source.loaded) },
          { title: t.rejected, kind: 'figure', cell: (source) => <Trouble count={source.rejected} /> },
          { title: t.unmatched, kind: 'figure', cell: (source) => <Trouble count={source.unmatched} /> },
        ]}
      />
    </Card>
  )
}
