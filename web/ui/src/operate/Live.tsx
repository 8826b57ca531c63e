import { ThunderboltOutlined } from '@ant-design/icons'
import { useQuery } from '@tanstack/react-query'
import { Link } from 'react-router'
import { api, ask } from '../api/client'
import { useFormat } from '../kit/format'
import { Card, Page } from '../kit/layout'
import { Listing } from '../kit/Listing'
import { Empty, Loaded } from '../kit/states'
import { Kafka } from './Kafka'
import { Lag } from './Lag'
import { useOperateMessages } from './messages'
import { Facts, Trouble, When } from './pieces'
import { useUnits } from './units'

export function Live() {
  const [{ live: t, parts }, format, units] = [useOperateMessages(), useFormat(), useUnits()]
  const query = useQuery({ queryKey: ['live'], queryFn: () => ask(api.GET('/api/v1/live')), refetchInterval: 1000 })
  return (
    <Page title={parts.live} about={t.about}>
      <Loaded query={query}>
        {(live) => (
          <>
            <Card>
              {live.tags.length + live.values === 0 ? (
                <Empty icon={<ThunderboltOutlined />} title={t.none} action={<pre>{'tags:\n  stock: {live: true}'}</pre>}>
                  {t.noneAbout}
                </Empty>
              ) : (
                <div className="stack">
                  <Facts
                    of={[
                      [t.rate, format.number(live.per_second)],
                      [t.applied, format.count(live.applied)],
                      [t.stale, format.count(live.stale)],
                      [t.rejected, <Trouble key="" count={live.rejected} />],
                      [t.waiting, format.count(live.waiting)],
                      [t.values, format.count(live.values)],
                      [t.log, units.bytes(live.log_bytes)],
                    ]}
                  />
                  <div className="row wrap">
                    <span className="muted">{parts.live}</span>
                    {live.tags.map((tag) => (
                      <Link key={tag} to={`/operate/tags?${new URLSearchParams({ tag })}`}>
                        {tag}
                      </Link>
                    ))}
                  </div>
                </div>
              )}
            </Card>
            {live.tags.length > 0 && <Lag engines={live.engines} />}
            {(live.kafka || live.tags.length > 0) && (
              <Card title="Kafka">{live.kafka ? <Kafka status={live.kafka} /> : <p className="muted">{t.noKafka}</p>}</Card>
            )}
            {(live.kafka || live.bad_records > 0) && <BadRecords />}
          </>
        )}
      </Loaded>
    </Page>
  )
}

function BadRecords() {
  const t = useOperateMessages().rejects
  const query = useQuery({
    queryKey: ['live', 'rejects'],
    queryFn: () => ask(api.GET('/api/v1/live/rejects')),
    refetchInterval: 5000,
  })
  return (
    <Card title={t.records} flush>
      <Loaded query={query}>
        {({ records }) => (
          <Listing
            label={t.records}
            rows={records}
            empty={<Empty title={t.none} />}
            columns={[
              { title: t.arrived, cell: (record) => <When time={record.time} /> },
              { title: t.place, cell: (record) => record.place },
              { title: t.reason, kind: 'text', cell: (record) => record.reason },
              { title: t.row, kind: 'text', cell: (record) => <code>{record.record}</code> },
            ]}
          />
        )}
      </Loaded>
    </Card>
  )
}
