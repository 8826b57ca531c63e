import { useQuery } from '@tanstack/react-query'
import { Button } from 'antd'
import { useEffect, useState } from 'react'
import { Link } from 'react-router'
import { api, ask, queries } from '../../api/client'
import { useCan } from '../../app/session'
import { useFormat } from '../../kit/format'
import { Card, Page } from '../../kit/layout'
import { Listing } from '../../kit/Listing'
import { Empty, Loaded } from '../../kit/states'
import { Facts, Trouble, When } from '../pieces'
import { useUnits } from '../units'
import { Cancel, RollBack, Start } from './actions'
import { useBuildMessages } from './messages'
import { rejectedIn, secondsOf, type Report } from './report'
import { Stages, State } from './Stages'

const [firstListed, mostListed] = [30, 1000]

export function Builds() {
  const [t, format, units] = [useBuildMessages(), useFormat(), useUnits()]
  const [limit, setLimit] = useState(firstListed)
  const mayRun = useCan('builds:run')
  const query = useQuery({
    queryKey: ['builds', limit],
    queryFn: () => ask(api.GET('/api/v1/builds', { params: { query: { limit } } })),
    placeholderData: (last) => last,
    refetchInterval: (query) => (query.state.data?.builds.some((build) => build.state === 'running') ? 500 : 5000),
  })
  const builds = query.data?.builds ?? []
  const [running, served] = [builds.find((build) => build.state === 'running'), builds.find((build) => build.serving)]
  useEffect(() => void queries.invalidateQueries({ queryKey: ['tags'] }), [served?.id])
  const actions = query.data && (
    <>
      {served && builds.some((build) => build.state === 'published' && !build.serving && !build.rolled_back) && (
        <RollBack build={served} />
      )}
      {!running && <Start />}
    </>
  )
  const note = (build: Report) => build.error ?? (build.warnings?.length ? t.warningCount(build.warnings.length) : '')
  return (
    <Page title={t.title} about={t.about} actions={actions}>
      {running && (
        <Card title={t.building(running.id, running.day)} actions={<Cancel build={running} />}>
          <Stages build={running} />
        </Card>
      )}
      {served && (
        <Card>
          <Facts
            of={[
              [t.serving, t.build(served.id)],
              [t.day, served.day],
              [t.products, format.count(served.products)],
              [t.finished, <When key="" time={served.finished} />],
              served.pools && [t.snapshots, format.count(served.pools.snapshots)],
            ]}
          />
        </Card>
      )}
      <Card flush>
        <Loaded query={query}>
          {() => (
            <Listing
              label={t.title}
              rows={builds}
              step={mostListed}
              empty={<Empty title={t.none}>{mayRun ? t.noneStart : t.noneAsk}</Empty>}
              columns={[
                { title: t.number, cell: ({ id }) => <Link to={`/operate/builds/${id}`}>{t.build(id)}</Link> },
                { title: t.day, cell: (build) => build.day },
                { title: t.state, cell: (build) => <State build={build} /> },
                { title: t.started, cell: (build) => format.moment(build.started) },
                { title: t.took, kind: 'figure', cell: (build) => units.duration(secondsOf(build)) },
                { title: t.products, kind: 'figure', cell: (build) => (build.products ? format.count(build.products) : '—') },
                { title: t.rejected, kind: 'figure', cell: (build) => <Trouble count={rejectedIn(build)} /> },
                { title: t.note, kind: 'text', cell: (build) => <span className="muted small">{note(build)}</span> },
              ]}
            />
          )}
        </Loaded>
        {builds.length === limit && limit < mostListed && (
          <Button type="link" block className="listing-more" onClick={() => setLimit(Math.min(mostListed, limit * 4))}>
            {t.older}
          </Button>
        )}
      </Card>
    </Page>
  )
}
