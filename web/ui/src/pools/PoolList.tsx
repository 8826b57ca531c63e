import { SearchOutlined } from '@ant-design/icons'
import { Button, Input, Select, Table, type TableColumnsType } from 'antd'
import { Link } from 'react-router'
import type { Schemas } from '../api/client'
import { useCan } from '../app/session'
import { useAddress } from '../kit/address'
import { useFormat } from '../kit/format'
import { Card } from '../kit/layout'
import { Empty, Loaded } from '../kit/states'
import { usePoolMessages } from './messages'
import { pathOf, useApprovals, usePools } from './pool'
import { StatusBadges, statuses, statusesOf, type Status } from './Status'
import { growthOf, Trend } from './Trend'

type Row = Schemas['PoolSummary'] & { status: Status[]; owner: string; sizes: number[] }

export function PoolList() {
  const t = usePoolMessages()
  const format = useFormat()
  const [address, change] = useAddress()
  const query = usePools()
  const waiting = new Set(useApprovals().data?.map(({ pool }) => pool))
  const mayCreate = useCan('pools:edit')
  const [text, status, owner] = [address.get('q') ?? '', address.get('status'), address.get('owner')]
  const words = text.toLowerCase().split(/\s+/)
  const all = (query.data ?? []).map((pool): Row => ({
    ...pool,
    status: statusesOf(pool, waiting.has(pool.name)),
    owner: pool.team ?? pool.author ?? '',
    // Live updates may have moved it since today's snapshot.
    sizes: pool.published ? [...(pool.trend ?? []).slice(0, -1), pool.published.count] : [],
  }))
  const rows = all.filter((row) => {
    const known = [row.name, row.description, row.team, row.author].join(' ').toLowerCase()
    return (
      words.every((word) => known.includes(word)) &&
      (!status || row.status.includes(status as Status)) &&
      (!owner || row.owner === owner)
    )
  })
  const columns: TableColumnsType<Row> = [
    {
      title: t.list.name,
      sorter: (a, b) => a.name.localeCompare(b.name),
      render: (_, { name, description }) => (
        <>
          <Link className="pool-name clip" to={pathOf(name)}>
            {name}
          </Link>
          <p className="muted small clip" title={description}>
            {description}
          </p>
        </>
      ),
    },
    { title: t.list.status, width: 250, render: (_, row) => <StatusBadges of={row.status} /> },
    {
      title: t.list.size,
      width: 110,
      align: 'right',
      sorter: (a, b) => (a.published?.count ?? -1) - (b.published?.count ?? -1),
      render: (_, { published }) => <span className="figure">{published ? format.count(published.count) : '—'}</span>,
    },
    {
      title: t.list.trend,
      width: 200,
      sorter: (a, b) => growthOf(a.sizes) - growthOf(b.sizes),
      render: (_, row) => <Trend sizes={row.sizes} />,
    },
    {
      title: t.list.owner,
      width: 160,
      render: (_, { owner, team, author }) => (
        <>
          <p className="clip">{owner}</p>
          {team && <p className="muted small clip">{t.list.savedBy(author ?? '')}</p>}
        </>
      ),
    },
    {
      title: t.list.published,
      width: 180,
      sorter: (a, b) => Date.parse(a.published?.at ?? '0') - Date.parse(b.published?.at ?? '0'),
      render: (_, { published }) => <span className="muted">{published ? format.moment(published.at) : '—'}</span>,
    },
  ]
  const clear = <Button onClick={() => change({ q: undefined, status: undefined, owner: undefined })}>{t.list.clear}</Button>
  return (
    <Card flush>
      <Loaded query={query}>
        {() =>
          all.length === 0 ? (
            <Empty title={t.list.none} action={mayCreate && <Link to="/">{t.list.toSelect}</Link>}>
              {t.list.noneAbout}
            </Empty>
          ) : (
            <>
              <div className="row pool-filters">
                <Input
                  allowClear
                  style={{ width: 320 }}
                  prefix={<SearchOutlined aria-hidden />}
                  aria-label={t.list.search}
                  placeholder={t.list.search}
                  value={text}
                  onChange={(event) => change({ q: event.target.value }, { typing: true })}
                />
                <Select
                  allowClear
                  virtual={false}
                  aria-label={t.list.status}
                  placeholder={t.list.status}
                  value={status ?? undefined}
                  options={statuses.map((value) => ({ value, label: t.status[value] }))}
                  onChange={(status) => change({ status })}
                />
                <Select
                  allowClear
                  showSearch
                  aria-label={t.list.owner}
                  placeholder={t.list.owner}
                  value={owner ?? undefined}
                  options={[...new Set(all.map((row) => row.owner))].sort().map((value) => ({ value }))}
                  onChange={(owner) => change({ owner })}
                />
                <span className="grow" />
                <span className="muted" role="status">
                  {t.list.shown(rows.length, all.length)}
                </span>
              </div>
              {rows.length === 0 ? (
                <Empty icon={<SearchOutlined />} title={t.list.noMatch} action={clear} />
              ) : (
                <Table
                  className="pool-table"
                  rowKey="name"
                  tableLayout="fixed"
                  showSorterTooltip={false}
                  columns={columns}
                  dataSource={rows}
                  pagination={{ pageSize: 50, hideOnSinglePage: true, showSizeChanger: false }}
                />
              )}
            </>
          )
        }
      </Loaded>
    </Card>
  )
}
