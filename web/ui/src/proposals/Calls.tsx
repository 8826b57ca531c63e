import { useQuery } from '@tanstack/react-query'
import { Table } from 'antd'
import { Link } from 'react-router'
import { api, ask } from '../api/client'
import { useFormat } from '../kit/format'
import { Badge, Card } from '../kit/layout'
import { Empty, Loaded } from '../kit/states'
import { useProposalMessages } from './messages'
import { states, tones, useProposals } from './proposals'

/** The pools that take proposals: the open ones first, by their deadlines. */
export function Calls({ staff = false, to }: { staff?: boolean; to: (pool: string) => string }) {
  const t = useProposalMessages()
  const format = useFormat()
  const query = useQuery({
    queryKey: ['pools', 'invitations'],
    queryFn: async () =>
      (await ask(api.GET('/api/v1/invitations'))).invitations.toSorted(
        (a, b) => Number(b.open) - Number(a.open) || (Date.parse(a.deadline) - Date.parse(b.deadline)) * (a.open ? 1 : -1),
      ),
  })
  return (
    <Card flush title={staff ? t.calls : t.invitations}>
      <Loaded query={query}>
        {(invitations) =>
          invitations.length === 0 ? (
            <Empty title={staff ? t.noCalls : t.noInvitations}>{staff ? t.noCallsAbout : t.noInvitationsAbout}</Empty>
          ) : (
            <Table
              className="pool-table"
              rowKey="pool"
              tableLayout="fixed"
              dataSource={invitations}
              pagination={{ pageSize: 20, hideOnSinglePage: true, showSizeChanger: false }}
              columns={[
                {
                  title: t.campaign,
                  render: (_, { pool, description }) => (
                    <>
                      <Link className="pool-name clip" to={to(pool)}>
                        {pool}
                      </Link>
                      <p className="muted small clip">{description}</p>
                    </>
                  ),
                },
                {
                  title: t.deadline,
                  width: 280,
                  render: (_, { deadline, open }) => (
                    <span className="row">
                      <Badge tone={open ? 'good' : undefined}>{open ? t.open : t.closed}</Badge>
                      {format.moment(deadline)}
                    </span>
                  ),
                },
                { title: staff ? t.title : t.yours, width: '38%', render: (_, { pool }) => <Tally pool={pool} staff={staff} /> },
              ]}
            />
          )
        }
      </Loaded>
    </Card>
  )
}

function Tally({ pool, staff }: { pool: string; staff: boolean }) {
  const t = useProposalMessages()
  const format = useFormat()
  const { data, error } = useProposals(pool, staff, {}, 1)
  const page = data?.pages[0]
  if (!page?.count) return <span className="muted">{error?.message ?? (page && t.none)}</span>
  return (
    <span className="row wrap statuses">
      {states
        .filter((state) => page.states[state])
        .map((state) => (
          <Badge key={state} tone={tones[state]}>
            {t.states[state]} {format.count(page.states[state] ?? 0)}
          </Badge>
        ))}
    </span>
  )
}
