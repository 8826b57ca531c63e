import { useQuery } from '@tanstack/react-query'
import { Table } from 'antd'
import { api, ask } from '../../api/client'
import { useFormat } from '../../kit/format'
import { Badge, Card } from '../../kit/layout'
import { Failure } from '../../kit/states'
import { Turnover } from '../figures'
import { Notice } from '../Notice'
import { about, type Pool } from '../pool'
import { useReviewMessages } from './messages'

const tones = { pending: 'warn', approved: 'good', rejected: 'bad', lapsed: undefined } as const

function useRequests(pool: Pool) {
  return useQuery({
    queryKey: ['pools', 'requests', pool.name, pool.request?.id, pool.published?.at],
    staleTime: 0,
    queryFn: async () => (await ask(api.GET('/api/v1/pools/{name}/approvals', about(pool.name)))).approvals,
  })
}

/** Why the latest version was turned down, if that is the last word on it. */
export function Rejection({ pool }: { pool: Pool }) {
  const t = useReviewMessages()
  const last = useRequests(pool)
    .data?.toSorted((a, b) => a.id - b.id)
    .at(-1)
  if (
    pool.request ||
    last?.state !== 'rejected' ||
    last.preview.version !== pool.version ||
    pool.published?.version === pool.version
  )
    return null
  return (
    <Notice tone="bad">
      <b>{t.rejectedBy(last.decider ?? '', pool.version)}</b>
      <p>{last.note}</p>
    </Notice>
  )
}

/** What became of a pool's earlier requests to publish. */
export function Requests({ pool }: { pool: Pool }) {
  const t = useReviewMessages()
  const format = useFormat()
  const { data, error, refetch } = useRequests(pool)
  if (error) return <Failure error={error} retry={refetch} />
  const decided = data?.filter(({ state }) => state !== 'pending')
  if (!decided?.length) return null
  return (
    <Card flush title={t.requests}>
      <Table
        className="pool-table"
        rowKey="id"
        dataSource={decided}
        pagination={{ pageSize: 10, hideOnSinglePage: true, showSizeChanger: false }}
        columns={[
          { title: t.version, width: 90, render: (_, { preview }) => preview.version },
          { title: t.outcome, width: 120, render: (_, { state }) => <Badge tone={tones[state]}>{t.states[state]}</Badge> },
          { title: t.members, width: 130, render: (_, { preview }) => <Turnover joined={preview.join} left={preview.leave} /> },
          { title: t.askedBy, width: 150, dataIndex: 'requester' },
          { title: t.decidedBy, width: 150, render: (_, { state, decider }) => (state === 'lapsed' ? '—' : decider) },
          { title: t.when, width: 190, render: (_, { decided, requested }) => format.moment(decided ?? requested) },
          { title: t.note, dataIndex: 'note' },
        ]}
      />
    </Card>
  )
}
