import { WifiOutlined } from '@ant-design/icons'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Input, Pagination, Segmented } from 'antd'
import { useState } from 'react'
import { Link } from 'react-router'
import { api, ask, type Schemas } from '../api/client'
import { useAddress } from '../kit/address'
import { useFormat } from '../kit/format'
import { Badge, Card, Page } from '../kit/layout'
import { Listing } from '../kit/Listing'
import { useSettled } from '../kit/settled'
import { Empty, Loaded } from '../kit/states'
import { Kafka } from './Kafka'
import { useOperateMessages } from './messages'
import { Facts, Notice, Trouble, When } from './pieces'

const example = 'streams:\n  - {name: meters, key: meter, time: read_at}'
const pageSize = 20

export function Streams() {
  const { streams: t, parts } = useOperateMessages()
  const [address, change] = useAddress()
  const query = useQuery({ queryKey: ['streams'], queryFn: () => ask(api.GET('/api/v1/streams')), refetchInterval: 3000 })
  return (
    <Page title={parts.streams} about={t.about}>
      <Loaded query={query}>
        {({ streams }) => {
          const stream = streams.find(({ name }) => name === address.get('stream')) ?? streams[0]
          if (!stream)
            return (
              <Card>
                <Empty icon={<WifiOutlined />} title={t.none} action={<pre style={{ textAlign: 'left' }}>{example}</pre>}>
                  {t.noneAbout}
                </Empty>
              </Card>
            )
          const options = streams.map(({ name, error, kafka, alerts }) => ({
            value: name,
            label: (
              <>
                {name}{' '}
                {(error || kafka?.error || alerts?.some((alert) => alert.firing)) && <Badge tone="bad">{t.attention}</Badge>}
              </>
            ),
          }))
          return (
            <>
              {streams.length > 1 && (
                <div style={{ overflowX: 'auto' }}>
                  <Segmented
                    aria-label={parts.streams}
                    value={stream.name}
                    options={options}
                    onChange={(stream) => change({ stream })}
                  />
                </div>
              )}
              <Stream stream={stream} />
              <Rejects key={stream.name} name={stream.name} />
            </>
          )
        }}
      </Loaded>
    </Page>
  )
}

function Stream({ stream }: { stream: Schemas['Stream'] }) {
  const [t, format] = [useOperateMessages().streams, useFormat()]
  const analysis = new URLSearchParams({ source: stream.name, grain: 'day' })
  return (
    <>
      <Card title={stream.name} actions={<Link to={`/analyse?${analysis}`}>{t.analyse}</Link>}>
        <div className="stack">
          <Notice tone="bad" title={t.failing} lines={[stream.error]} />
          <Facts
            of={[
              [t.rows, format.count(stream.rows)],
              [t.latest, <When key="" time={stream.latest} />],
              [t.rejected, <Trouble key="" count={stream.rejected} />],
              !!stream.features?.length && [t.features, stream.features.join(', ')],
            ]}
          />
          {stream.kafka && <Kafka status={stream.kafka} />}
        </div>
      </Card>
      {!!stream.alerts?.length && (
        <Card title={t.alerts} flush>
          <Listing
            label={t.alerts}
            rows={stream.alerts}
            columns={[
              { title: t.alert, cell: (alert) => <b>{alert.name}</b> },
              {
                title: t.state,
                cell: ({ firing }) => (
                  <Badge tone={firing ? 'bad' : 'good'}>{firing ? t.firing(format.count(firing)) : t.quiet}</Badge>
                ),
              },
              { title: t.subjects, kind: 'text', cell: (alert) => alert.subjects?.join(', ') || '—' },
            ]}
          />
        </Card>
      )}
    </>
  )
}

function Rejects({ name }: { name: string }) {
  const t = useOperateMessages().rejects
  const [{ typed, page }, setView] = useState({ typed: '', page: 1 })
  const wanted = { reason: useSettled(typed.trim(), 250) || undefined, offset: (page - 1) * pageSize, limit: pageSize }
  const query = useQuery({
    queryKey: ['streams', name, 'rejects', wanted],
    queryFn: () => ask(api.GET('/api/v1/streams/{name}/rejects', { params: { path: { name }, query: wanted } })),
    placeholderData: keepPreviousData,
    refetchInterval: 5000,
  })
  const search = (
    <Input
      aria-label={t.search}
      placeholder={t.search}
      value={typed}
      onChange={(event) => setView({ typed: event.target.value, page: 1 })}
    />
  )
  return (
    <Card title={t.rows} actions={search} flush>
      <Loaded query={query}>
        {({ rejects, count }) => (
          <>
            <Listing
              label={t.rows}
              rows={rejects}
              empty={<Empty title={wanted.reason ? t.noMatch : t.none} />}
              columns={[
                { title: t.arrived, cell: (reject) => <When time={reject.arrived} /> },
                { title: t.line, kind: 'figure', cell: (reject) => reject.line },
                { title: t.reason, kind: 'text', cell: (reject) => reject.reason },
                { title: t.row, kind: 'text', cell: (reject) => <code>{reject.text}</code> },
              ]}
            />
            <Pagination
              simple={{ readOnly: true }}
              hideOnSinglePage
              align="center"
              style={{ padding: 10 }}
              showSizeChanger={false}
              current={page}
              pageSize={pageSize}
              total={count}
              onChange={(page) => setView({ typed, page })}
            />
          </>
        )}
      </Loaded>
    </Card>
  )
}
