import { useInfiniteQuery } from '@tanstack/react-query'
import { Segmented, Table } from 'antd'
import { api, ask } from '../../api/client'
import { useAddress } from '../../kit/address'
import { useFormat } from '../../kit/format'
import { Badge } from '../../kit/layout'
import { Empty, Loaded } from '../../kit/states'
import { useProductMessages } from '../../products/messages'
import { More } from '../More'
import { about, type Pool } from '../pool'
import { useTitles } from './items'
import { useMemberMessages } from './messages'
import { useReasons } from './reasons'

/** Who joined and who left between two days, and why. */
export function Moves({ pool, from, to }: { pool: Pool; from: string; to: string }) {
  const t = useMemberMessages()
  const { product } = useProductMessages()
  const format = useFormat()
  const reasons = useReasons()
  const [address, change] = useAddress()
  const query = useInfiniteQuery({
    queryKey: ['pools', 'diff', pool.name, from, to, pool.published?.at],
    queryFn: ({ pageParam: cursor }) =>
      ask(api.GET('/api/v1/pools/{name}/diff', about(pool.name, { from, to, cursor, limit: 10 }))),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
  })
  const side = address.get('side') ?? ''
  const pages = query.data?.pages ?? []
  const moves = pages.flatMap((page) => page.reasons).filter(({ member }) => !side || member === (side === 'joined'))
  const titleOf = useTitles(moves.map(({ key }) => key))
  const { added_count: joined = 0, removed_count: left = 0 } = pages[0] ?? {}
  const total = side === 'joined' ? joined : side ? left : joined + left
  const sides = [
    { value: '', label: t.history.both },
    { value: 'joined', label: `${t.joined} ${format.count(joined)}` },
    { value: 'left', label: `${t.left} ${format.count(left)}` },
  ]
  return (
    <Loaded query={query}>
      {() =>
        joined + left === 0 ? (
          <Empty title={t.history.same} />
        ) : (
          <>
            <div className="row pool-filters">
              <Segmented aria-label={t.history.change} value={side} options={sides} onChange={(side) => change({ side })} />
            </div>
            <Table
              className="pool-table"
              rowKey="key"
              tableLayout="fixed"
              dataSource={moves}
              pagination={false}
              locale={{ emptyText: t.history.noneOnSide }}
              columns={[
                {
                  title: t.history.change,
                  width: 90,
                  render: (_, { member }) => <Badge tone={member ? 'good' : 'bad'}>{member ? t.joined : t.left}</Badge>,
                },
                {
                  title: product,
                  width: '34%',
                  render: (_, { key }) => (
                    <>
                      <button className="plain clip product-title" onClick={() => change({ product: key, on: to })}>
                        {titleOf(key) ?? key}
                      </button>
                      {titleOf(key) && <p className="muted small">{key}</p>}
                    </>
                  ),
                },
                {
                  title: t.history.why,
                  render: (_, move) => (
                    <>
                      <p>{reasons.move(move)}</p>
                      {move.flipped?.map((flip, i) => (
                        <p key={i} className="small muted">
                          <code>{flip.condition.slice(0, 300)}</code>{' '}
                          {(flip.from ?? flip.to) != null && `${reasons.value(flip.from)} → ${reasons.value(flip.to)}`}
                        </p>
                      ))}
                      {move.not_kept && <p className="small muted">{t.why.notKept}</p>}
                    </>
                  ),
                },
              ]}
            />
            {moves.length < total && <More query={query} />}
          </>
        )
      }
    </Loaded>
  )
}
