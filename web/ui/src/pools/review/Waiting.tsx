import { CheckOutlined } from '@ant-design/icons'
import { Table } from 'antd'
import { Link } from 'react-router'
import { useFormat } from '../../kit/format'
import { Badge, Card } from '../../kit/layout'
import { Empty, Loaded } from '../../kit/states'
import { Turnover } from '../figures'
import { pathOf, useApprovals } from '../pool'
import { useReviewMessages } from './messages'

/** Every pool's request to publish that awaits a decision, the oldest first. */
export function Waiting() {
  const t = useReviewMessages()
  const format = useFormat()
  return (
    <Card flush title={t.waiting}>
      <Loaded query={useApprovals()}>
        {(approvals) =>
          approvals.length === 0 ? (
            <Empty icon={<CheckOutlined />} title={t.noneWaiting}>
              {t.noneWaitingAbout}
            </Empty>
          ) : (
            <Table
              className="pool-table"
              rowKey="pool"
              dataSource={approvals.toReversed()}
              pagination={false}
              columns={[
                {
                  title: t.pool,
                  render: (_, { pool }) => (
                    <Link className="pool-name" to={pathOf(pool, 'review')}>
                      {pool}
                    </Link>
                  ),
                },
                { title: t.version, render: (_, { preview }) => preview.version },
                {
                  title: t.members,
                  render: (_, { preview, force }) => (
                    <span className="row figure">
                      {format.count(preview.before)} → {format.count(preview.count)}
                      <Turnover joined={preview.join} left={preview.leave} />
                      {force && <Badge tone="warn">{t.sharp}</Badge>}
                    </span>
                  ),
                },
                { title: t.askedBy, dataIndex: 'requester' },
                { title: t.when, render: (_, { requested }) => format.moment(requested) },
              ]}
            />
          )
        }
      </Loaded>
    </Card>
  )
}
