import { KeyOutlined } from '@ant-design/icons'
import { useQuery } from '@tanstack/react-query'
import { Input, Segmented } from 'antd'
import { useState } from 'react'
import { api, ask, type Schemas } from '../../api/client'
import { useCan, useMe } from '../../app/session'
import { Ask, type Answers } from '../../kit/Ask'
import { Badge, Card, Page } from '../../kit/layout'
import { Listing } from '../../kit/Listing'
import { Empty, Loaded } from '../../kit/states'
import { Choice, inRow, When } from '../pieces'
import { NameField, PoolsField, RoleField, RoleName, TeamsField } from './fields'
import { useAccessMessages } from './messages'
import { roles } from './names'
import { useSecret } from './Secret'

export function TokensPage() {
  const t = useAccessMessages().tokens
  return (
    <Page title={t.title} about={t.about} actions={<NewToken />}>
      <Card flush>
        <Tokens everyones={useCan('admin')} />
      </Card>
    </Page>
  )
}

export function NewToken() {
  const t = useAccessMessages()
  const [dialog, reveal] = useSecret()
  const { role } = useMe()
  const create = async ({ text, list }: Answers) => {
    const days = Number(text('days'))
    const [pools, scopes, teams] = ['pools', 'scopes', 'teams'].map((name) => (list(name).length ? list(name) : undefined))
    // With none of the three, a token could read everything.
    if (role !== 'merchant' && !pools && !scopes && !text('role')) throw new Error(t.tokens.chooseSome)
    const body = {
      name: text('name').trim(),
      role: role === 'merchant' ? role : text('role') || undefined,
      pools,
      scopes,
      teams,
      rate: Number(text('rate')) || undefined,
      expires: days ? new Date(Date.now() + days * 86_400_000).toISOString() : undefined,
    }
    reveal(t.tokens.made(body.name), (await ask(api.POST('/api/v1/tokens', { body }))).token)
  }
  return (
    <>
      <Ask label={t.tokens.add} title={t.tokens.add} ok={t.create} button={{ type: 'primary' }} act={create}>
        <NameField />
        {role !== 'merchant' && <Reach />}
        <div className="row">
          <label className="field grow">
            {t.tokens.days}
            <Input name="days" type="number" min={1} max={36_500} placeholder={t.tokens.never} />
          </label>
          <label className="field grow">
            {t.tokens.rate}
            <Input name="rate" type="number" min={1} placeholder={t.tokens.usual} />
          </label>
        </div>
      </Ask>
      {dialog}
    </>
  )
}

/** What a new token may do, which is never more than its maker may. */
function Reach() {
  const t = useAccessMessages()
  const { role, can } = useMe()
  const [way, setWay] = useState('pools')
  const among = roles.slice(role === 'admin' ? 0 : 1, roles.findIndex((one) => one === role) + 1)
  return (
    <>
      <Segmented
        block
        aria-label={t.tokens.may}
        value={way}
        options={Object.entries(t.tokens.ways).map(([value, label]) => ({ value, label }))}
        onChange={setWay}
        name="way"
      />
      {way === 'pools' && <PoolsField label={t.pools} />}
      {way === 'scopes' && (
        <Choice name="scopes" label={t.tokens.scopes} initial={[]} options={can.filter((scope) => scope !== 'account')} />
      )}
      {way === 'role' && <RoleField initial="viewer" among={among} />}
      {way !== 'pools' && <TeamsField label={t.teams.title} placeholder={t.tokens.ownTeams} />}
    </>
  )
}

export function Tokens({ everyones }: { everyones: boolean }) {
  const t = useAccessMessages()
  const [me, isAdmin] = [useMe(), useCan('admin')]
  const query = useQuery({ queryKey: ['tokens'], queryFn: () => ask(api.GET('/api/v1/tokens')) })
  const reach = ({ pools, scopes, role }: Schemas['Token']) =>
    pools?.length ? t.tokens.membersOf(pools.join(', ')) : scopes?.length ? scopes.join(', ') : <RoleName role={role} />
  const expiry = ({ expires }: Schemas['Token']) => {
    if (!expires) return t.tokens.never
    return Date.parse(expires) < query.dataUpdatedAt ? <Badge tone="bad">{t.tokens.expired}</Badge> : <When time={expires} />
  }
  const revoke = ({ id, name }: Schemas['Token']) => (
    <Ask
      label={t.tokens.revoke}
      title={t.tokens.revokeTitle(name)}
      danger
      button={inRow}
      act={() => ask(api.DELETE('/api/v1/tokens/{id}', { params: { path: { id } } }))}
    >
      <p>{t.tokens.revokeAbout}</p>
    </Ask>
  )
  return (
    <Loaded query={query}>
      {({ tokens }) => (
        <Listing
          label={t.tokens.title}
          rows={tokens.filter((token) => everyones || !isAdmin || token.owner === me.name)}
          empty={
            <Empty icon={<KeyOutlined />} title={t.tokens.none}>
              {t.tokens.noneAbout}
            </Empty>
          }
          columns={[
            { title: t.name, kind: 'text', by: (token) => token.name, cell: (token) => <b title={token.id}>{token.name}</b> },
            everyones && { title: t.tokens.owner, by: (token) => token.owner, cell: (token) => token.owner },
            { title: t.tokens.may, kind: 'text', cell: reach },
            everyones && { title: t.created, by: (token) => token.created, cell: (token) => <When time={token.created} /> },
            { title: t.tokens.used, by: (token) => token.last_used ?? '', cell: (token) => <When time={token.last_used} /> },
            { title: t.tokens.expires, cell: expiry },
            { title: t.actions, kind: 'actions', cell: revoke },
          ]}
        />
      )}
    </Loaded>
  )
}
