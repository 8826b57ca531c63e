import { TeamOutlined } from '@ant-design/icons'
import { useQuery } from '@tanstack/react-query'
import { Input } from 'antd'
import { useState } from 'react'
import { api, ask, type Schemas } from '../../api/client'
import { Ask, type Answers } from '../../kit/Ask'
import { Badge, Card, Page } from '../../kit/layout'
import { Listing } from '../../kit/Listing'
import { Empty, Loaded } from '../../kit/states'
import { Act, inRow, When } from '../pieces'
import { NameField, NewPassword, RoleField, RoleName, TeamsField } from './fields'
import { useAccessMessages } from './messages'
import { useTeams } from './names'

type User = Schemas['User']

const create = ({ text, list }: Answers) =>
  ask(
    api.POST('/api/v1/users', {
      body: { name: text('name').trim(), password: text('password'), role: text('role'), teams: list('teams') },
    }),
  )

const alter = ({ name }: User, body: Schemas['UserChange']) =>
  ask(api.PATCH('/api/v1/users/{name}', { params: { path: { name } }, body }))

export function Users() {
  const t = useAccessMessages()
  const [text, setText] = useState('')
  const query = useQuery({ queryKey: ['users'], queryFn: () => ask(api.GET('/api/v1/users')) })
  const matches = (user: User) => [user.name, user.role, ...user.teams].join(' ').includes(text.trim().toLowerCase())
  const actions = (
    <>
      <Input
        aria-label={t.users.search}
        placeholder={t.users.search}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Ask label={t.users.add} title={t.users.add} ok={t.add} button={{ type: 'primary' }} act={create}>
        <NameField />
        <NewPassword label={t.password} />
        <RoleField initial="viewer" />
        <TeamsField label={t.teams.title} />
      </Ask>
    </>
  )
  return (
    <Page title={t.users.title} about={t.users.about} actions={actions}>
      <Card flush>
        <Loaded query={query}>
          {({ users }) => (
            <Listing
              label={t.users.list}
              rows={users.filter(matches)}
              empty={
                <Empty icon={<TeamOutlined />} title={users.length ? t.users.noMatch : t.users.none}>
                  {users.length === 0 && t.users.noneAbout}
                </Empty>
              }
              columns={[
                {
                  title: t.name,
                  by: (user) => user.name,
                  cell: (user) => (
                    <span className="row">
                      <b>{user.name}</b>
                      {user.issuer && <Badge>{t.users.sso}</Badge>}
                      {user.disabled && <Badge tone="bad">{t.users.disabled}</Badge>}
                    </span>
                  ),
                },
                { title: t.role, by: (user) => user.role, cell: (user) => <RoleName role={user.role} /> },
                { title: t.teams.title, kind: 'text', cell: (user) => user.teams.join(', ') || '—' },
                { title: t.created, by: (user) => user.created, cell: (user) => <When time={user.created} /> },
                { title: t.actions, kind: 'actions', cell: (user) => <UserActions user={user} /> },
              ]}
            />
          )}
        </Loaded>
      </Card>
      <Teams />
    </Page>
  )
}

/** The identity provider decides the role and teams of its own users. */
function UserActions({ user }: { user: User }) {
  const t = useAccessMessages()
  const save = ({ text, list }: Answers) =>
    alter(user, { role: text('role'), teams: list('teams'), password: text('password') || undefined })
  return (
    <>
      {!user.issuer && (
        <Ask label={t.edit} title={user.name} ok={t.save} button={inRow} act={save}>
          <RoleField initial={user.role} />
          <TeamsField label={t.teams.title} initial={user.teams} />
          <NewPassword label={t.users.reset} optional />
        </Ask>
      )}
      {user.disabled ? (
        <Act label={t.users.enable} act={() => alter(user, { disabled: false })} />
      ) : (
        <Ask
          label={t.users.disable}
          title={t.users.disableTitle(user.name)}
          danger
          button={inRow}
          act={() => alter(user, { disabled: true })}
        >
          <p>{t.users.disableAbout}</p>
        </Ask>
      )}
    </>
  )
}

function Teams() {
  const t = useAccessMessages()
  const team = (name: string) => ({ params: { path: { name } } })
  const add = (
    <Ask
      label={t.teams.add}
      title={t.teams.add}
      ok={t.add}
      act={({ text }) => ask(api.PUT('/api/v1/teams/{name}', team(text('name').trim())))}
    >
      <NameField />
    </Ask>
  )
  return (
    <Card title={t.teams.title} actions={add} flush>
      <Loaded query={useTeams()}>
        {({ teams }) => (
          <Listing
            label={t.teams.title}
            rows={teams}
            empty={<p className="card-body muted">{t.teams.none}</p>}
            columns={[
              { title: t.name, cell: ({ name }) => <b>{name}</b> },
              { title: t.teams.members, kind: 'text', cell: ({ members }) => members.join(', ') || '—' },
              {
                title: t.actions,
                kind: 'actions',
                cell: ({ name, members }) =>
                  members.length === 0 && (
                    <Ask
                      label={t.remove}
                      title={t.removeTitle(name)}
                      danger
                      button={inRow}
                      act={() => ask(api.DELETE('/api/v1/teams/{name}', team(name)))}
                    >
                      <p>{t.teams.removeAbout}</p>
                    </Ask>
                  ),
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  )
}
