import { useInfiniteQuery, useQuery } from '@tanstack/react-query'
import { App, Button, Select, Table } from 'antd'
import { useState } from 'react'
import { api, ask } from '../../api/client'
import { useAddress } from '../../kit/address'
import { useFormat } from '../../kit/format'
import { Badge, Card } from '../../kit/layout'
import { Loaded } from '../../kit/states'
import { useEditorMessages } from '../editor/messages'
import { usePoolMessages } from '../messages'
import { Ask } from '../Ask'
import { More } from '../More'
import { about, refresh, useMayEdit, type Pool } from '../pool'
import { Changes } from './Changes'
import { Facts } from './Definition'
import { useReviewMessages } from './messages'

const pageSize = 50

export function useVersion(pool: string, version?: number) {
  return useQuery({
    queryKey: ['pools', 'version', pool, version],
    enabled: version !== undefined,
    queryFn: () =>
      ask(api.GET('/api/v1/pools/{name}/versions/{version}', { params: { path: { name: pool, version: version ?? 0 } } })),
  })
}

export function Versions({ pool }: { pool: Pool }) {
  const t = useReviewMessages()
  const words = usePoolMessages()
  const format = useFormat()
  const [address, change] = useAddress()
  const query = useInfiniteQuery({
    queryKey: ['pools', 'versions', pool.name, pool.version],
    queryFn: async ({ pageParam: before }) =>
      (await ask(api.GET('/api/v1/pools/{name}/versions', about(pool.name, { before, limit: pageSize })))).versions,
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => ((page.at(-1)?.version ?? 1) > 1 ? page.at(-1)?.version : undefined),
    select: ({ pages }) => pages.flat(),
  })
  const chosen = Number(address.get('version')) || pool.version
  const against = Number(address.get('against')) || chosen - 1
  const choose = (version: number) => change({ version: String(version), against: undefined })
  const others = Array.from({ length: pool.version }, (_, i) => pool.version - i).filter((version) => version !== chosen)
  return (
    <div className="pool-master">
      <Card flush title={words.tabs.versions}>
        <Loaded query={query}>
          {(versions) => (
            <Table
              className="pool-table"
              rowKey="version"
              showHeader={false}
              tableLayout="fixed"
              dataSource={versions}
              pagination={false}
              rowClassName={({ version }) => (version === chosen ? 'chosen' : '')}
              onRow={({ version }) => ({ onClick: () => choose(version) })}
              columns={[
                {
                  render: (_, { version, author, saved, note }) => (
                    <>
                      <div className="row">
                        <button className="plain pool-name" aria-pressed={version === chosen}>
                          {t.versionOf(version)}
                        </button>
                        {version === pool.published?.version && <Badge tone="good">{words.status.live}</Badge>}
                        <span className="muted small clip grow pool-end">
                          {author} · {format.moment(saved)}
                        </span>
                      </div>
                      {note && <p className="muted">{note}</p>}
                    </>
                  ),
                },
              ]}
            />
          )}
        </Loaded>
        {query.hasNextPage && <More query={query} />}
      </Card>
      <div className="stack">
        {others.length > 0 && (
          <Card
            title={t.differences}
            actions={
              <Select
                aria-label={t.against}
                placeholder={t.against}
                popupMatchSelectWidth={false}
                value={against || undefined}
                options={others.map((value) => ({ value, label: t.againstVersion(value) }))}
                onChange={(version) => change({ against: String(version) })}
              />
            }
          >
            {against ? <Changes pool={pool.name} from={against} to={chosen} /> : <p className="muted">{t.firstVersion}</p>}
          </Card>
        )}
        <Card title={t.versionOf(chosen)} actions={<Restore pool={pool} version={chosen} />}>
          <Loaded query={useVersion(pool.name, chosen)}>{(version) => <Facts fields={version} />}</Loaded>
        </Card>
      </div>
    </div>
  )
}

function Restore({ pool, version }: { pool: Pool; version: number }) {
  const t = useReviewMessages()
  const { note } = usePoolMessages()
  const { saved } = useEditorMessages()
  const { message } = App.useApp()
  const [, change] = useAddress()
  // The version that was the latest as the dialog opened.
  const [base, setBase] = useState<number>()
  if (!useMayEdit(pool) || version === pool.version) return null
  const restore = async (note: string) => {
    const made = await ask(
      api.POST('/api/v1/pools/{name}/restore', { ...about(pool.name), body: { version, base, note } }),
    ).finally(refresh)
    change({ version: undefined, against: undefined })
    void message.success(saved(made.version))
  }
  return (
    <>
      <Button onClick={() => setBase(pool.version)}>{t.restore}</Button>
      {base && (
        <Ask
          title={`${t.restore} · ${t.versionOf(version)}`}
          ok={t.restore}
          note={{ label: note }}
          act={restore}
          onClose={() => setBase(undefined)}
        >
          <p className="muted">{t.restoreMeans}</p>
          <Changes pool={pool.name} from={base} to={version} />
        </Ask>
      )}
    </>
  )
}
