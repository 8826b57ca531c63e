import { BlockOutlined } from '@ant-design/icons'
import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query'
import { App, Button, Input, Select, Table } from 'antd'
import { Link, useNavigate } from 'react-router'
import { api, ask, type Schemas } from '../../api/client'
import { useAddress } from '../../kit/address'
import { useFormat } from '../../kit/format'
import { Card } from '../../kit/layout'
import { Empty, Loaded } from '../../kit/states'
import { inPool, narrowed } from '../../rule/tree'
import { useCatalogue } from '../../tags/catalogue'
import { commaLists, pathOf, usePools, type Pool } from '../pool'
import { Meter } from '../figures'
import { useInsightMessages } from './messages'

type Pair = Schemas['SnapshotPair']

const mostPools = 200

/** The products that pools share: every two of them, or one pool with each other. */
export function Overlap({ pool }: { pool?: Pool }) {
  const t = useInsightMessages().overlap
  const format = useFormat()
  const { message } = App.useApp()
  const navigate = useNavigate()
  const [address, change] = useAddress()
  const list = usePools()
  const others = list.data?.flatMap(({ name, published }) => (published && name !== pool?.name ? name : [])) ?? []
  const [chosen, day] = [address.getAll('with'), address.get('day') ?? '']
  const wanted = [...(pool ? [pool.name] : []), ...(chosen.length ? chosen : others)]
  const pools = wanted.slice(0, mostPools)
  const query = useQuery({
    queryKey: ['pools', 'overlap', pools, day],
    enabled: pools.length > 1,
    placeholderData: keepPreviousData,
    queryFn: () =>
      ask(api.GET('/api/v1/overlap', { params: { query: { pools, day: day || undefined } }, querySerializer: commaLists })),
  })
  const opening = useMutation({
    mutationFn: async ({ a, b }: Pair) =>
      navigate(`/?${new URLSearchParams({ rule: await narrowed('', [inPool(a, day), inPool(b, day)]) })}`),
    onError: (error) => void message.error(error.message),
  })
  const sharing = (pairs: Pair[]) =>
    pairs
      .map((pair) => (pair.b === pool?.name ? { ...pair, a: pair.b, b: pair.a } : pair))
      .filter(({ a, both }) => both > 0 && (!pool || a === pool.name))
  const side = (name: string, both: number, size = 0) => (
    <>
      <Link className="pool-name clip" to={pathOf(name)}>
        {name}
      </Link>
      <div className="row small muted">
        <Meter share={both / size} />
        <span className="grow figure">{t.share(format.percent(both / size), format.count(size))}</span>
      </div>
    </>
  )
  return (
    <Card flush>
      <div className="row pool-filters">
        <Select
          className="grow"
          mode="multiple"
          allowClear
          maxTagCount={6}
          aria-label={t.pools}
          placeholder={t.all}
          value={chosen}
          options={others.map((value) => ({ value }))}
          onChange={(names: string[]) => change({ with: names })}
        />
        <label className="row">
          <span className="muted">{t.day}</span>
          <Input
            type="date"
            style={{ width: 150 }}
            max={useCatalogue().day}
            value={day}
            onChange={(event) => change({ day: event.target.value }, { typing: true })}
          />
        </label>
        {wanted.length > mostPools && <span className="warn">{t.tooMany(mostPools)}</span>}
      </div>
      {pools.length < 2 ? (
        <Loaded query={list}>{() => <Empty icon={<BlockOutlined />} title={t.tooFew} />}</Loaded>
      ) : (
        <Loaded query={query}>
          {({ pairs, counts }) =>
            sharing(pairs).length === 0 ? (
              <Empty icon={<BlockOutlined />} title={t.none} />
            ) : (
              <Table
                className="pool-table"
                rowKey={({ a, b }) => `${a}/${b}`}
                tableLayout="fixed"
                dataSource={sharing(pairs)}
                pagination={{ pageSize: 25, hideOnSinglePage: true, showSizeChanger: false }}
                columns={[
                  { title: t.pool, render: (_, { a, both }) => side(a, both, counts[a]) },
                  { title: t.other, render: (_, { b, both }) => side(b, both, counts[b]) },
                  {
                    title: t.both,
                    width: 120,
                    align: 'right',
                    render: (_, { both }) => <b className="figure">{format.count(both)}</b>,
                  },
                  {
                    title: <span title={t.alikeAbout}>{t.alike}</span>,
                    width: 120,
                    align: 'right',
                    render: (_, { jaccard }) => <span className="figure">{format.percent(jaccard)}</span>,
                  },
                  {
                    title: <span className="unseen">{t.show}</span>,
                    width: 170,
                    align: 'right',
                    render: (_, pair) => (
                      <Button size="small" onClick={() => opening.mutate(pair)}>
                        {t.show}
                      </Button>
                    ),
                  },
                ]}
              />
            )
          }
        </Loaded>
      )}
    </Card>
  )
}
