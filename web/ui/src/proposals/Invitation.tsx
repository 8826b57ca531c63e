import { useQuery } from '@tanstack/react-query'
import { App, Button } from 'antd'
import { useState } from 'react'
import { Link } from 'react-router'
import { api, ask, type Schemas } from '../api/client'
import { useNameInPath } from '../kit/address'
import { useAddress } from '../kit/address'
import { useFormat } from '../kit/format'
import { Badge, Card, Page } from '../kit/layout'
import { Empty, Loaded } from '../kit/states'
import { Ask } from '../pools/Ask'
import { some } from '../pools/Notice'
import { about, refresh } from '../pools/pool'
import { useProposalMessages } from './messages'
import { filterOf, useProposals, type Proposal } from './proposals'
import { idOf, ProposalTable } from './ProposalTable'
import { Submit } from './Submit'

type Call = Schemas['ProposalsInvitation']

/** A merchant's page for one pool: the terms, the ways to propose, and what became of each proposal. */
export function Invitation() {
  const t = useProposalMessages()
  const format = useFormat()
  const name = useNameInPath()
  const query = useQuery({
    queryKey: ['pools', 'invitation', name],
    queryFn: () => ask(api.GET('/api/v1/invitations/{name}', about(name))),
  })
  const status = query.data && (
    <span className="row">
      <Badge tone={query.data.open ? 'good' : undefined}>{query.data.open ? t.open : t.closed}</Badge>
      {t.deadline}: {format.moment(query.data.deadline)}
    </span>
  )
  return (
    <Page title={name} about={status} actions={<Link to="/proposals">{t.allInvitations}</Link>}>
      <Loaded query={query}>
        {(call) => (
          <>
            <div className="pool-master even">
              <Terms call={call} />
              {call.open ? (
                <Submit call={call} />
              ) : (
                <Card>
                  <Empty title={t.passed}>{t.passedAbout}</Empty>
                </Card>
              )}
            </div>
            <Own call={call} />
          </>
        )}
      </Loaded>
    </Page>
  )
}

function Terms({ call }: { call: Call }) {
  const t = useProposalMessages()
  const format = useFormat()
  return (
    <Card title={t.terms}>
      <div className="pool-lines">
        {call.description && <p>{call.description}</p>}
        {call.conditions.map(({ name, rule }) => (
          <div key={name}>
            <h3>{name}</h3>
            <code>{rule}</code>
          </div>
        ))}
        <p className="pool-hint">{t.limits(format.count(call.max_keys), format.count(call.max_tries))}</p>
      </div>
    </Card>
  )
}

const mayWithdraw = ({ state }: Proposal) => state !== 'withdrawn' && state !== 'rejected'

function Own({ call }: { call: Call }) {
  const t = useProposalMessages()
  const format = useFormat()
  const { message } = App.useApp()
  const [address] = useAddress()
  const query = useProposals(call.pool, false, { ...filterOf(address), merchant: undefined })
  const [ids, setIds] = useState<string[]>([])
  const [asking, setAsking] = useState(false)
  const shown = query.data?.pages.flatMap((page) => page.proposals) ?? []
  const keys = shown.filter((proposal) => ids.includes(idOf(proposal))).map(({ key }) => key)
  const withdraw = async () => {
    const { withdrawn } = await ask(api.POST('/api/v1/invitations/{name}/withdraw', { ...about(call.pool), body: { keys } }))
    await refresh()
    setIds([])
    void message.success(t.withdrawn(format.count(withdrawn)))
  }
  const actions = call.open && shown.some(mayWithdraw) && (
    <Button disabled={keys.length === 0} onClick={() => setAsking(true)}>
      {t.withdraw}
    </Button>
  )
  return (
    <Card flush title={t.yours} actions={actions}>
      <ProposalTable
        query={query}
        fields={call.fields}
        searches={['key']}
        leading={[{ title: t.key, dataIndex: 'key' }]}
        selection={call.open ? { ids, set: setIds, may: mayWithdraw } : undefined}
        empty={<Empty title={t.none}>{t.noneAbout}</Empty>}
      />
      {asking && (
        <Ask title={t.withdraw} ok={t.withdraw} danger act={withdraw} onClose={() => setAsking(false)}>
          <p>{some(keys, 20)}</p>
          <p className="muted">{t.withdrawAbout}</p>
        </Ask>
      )}
    </Card>
  )
}
