import { ApiOutlined } from '@ant-design/icons'
import { useQuery } from '@tanstack/react-query'
import { Input } from 'antd'
import { Link } from 'react-router'
import { api, ask, type Schemas } from '../../api/client'
import { Ask, type Answers } from '../../kit/Ask'
import { useFormat } from '../../kit/format'
import { Badge, Card, Page } from '../../kit/layout'
import { Listing } from '../../kit/Listing'
import { Empty, Loaded } from '../../kit/states'
import { Choice, inRow, When } from '../pieces'
import { NameField, PoolsField, TeamsField } from './fields'
import { useAccessMessages } from './messages'
import { useSecret } from './Secret'

type Target = Schemas['Target']

const events = Object.entries({
  pool: 'published withdrawn members_changed flagged recovered approval_requested started ended frozen unfrozen',
  proposals: 'changed decided',
  build: 'held failed',
  stream: 'alert recovered',
}).flatMap(([kind, names]) => names.split(' ').map((name) => `${kind}.${name}`))

/** The target that the config file sets, and that only it can change. */
const configured = 'config'

const named = (name: string) => ({ params: { path: { name } } })
const list = () => ask(api.GET('/api/v1/webhooks'))

export function Webhooks() {
  const [t, format] = [useAccessMessages(), useFormat()]
  const [dialog, reveal] = useSecret()
  const query = useQuery({ queryKey: ['webhooks'], queryFn: list, refetchInterval: 5000 })
  const put = async (name: string, { text, list }: Answers) => {
    const body = { url: text('url').trim() || undefined, events: list('events'), pools: list('pools'), teams: list('teams') }
    reveal(t.webhooks.secretOf(name), (await ask(api.PUT('/api/v1/webhooks/{name}', { ...named(name), body }))).secret)
  }
  const create = async (answers: Answers) => {
    const name = answers.text('name').trim()
    if ((await list()).webhooks.some((target) => target.name === name)) throw new Error(t.webhooks.taken)
    await put(name, answers)
  }
  const renew = async (name: string) =>
    reveal(t.webhooks.secretOf(name), (await ask(api.POST('/api/v1/webhooks/{name}/secret', named(name)))).secret)
  const actionsOf = (target: Target, { name } = target) =>
    name !== configured && (
      <>
        <Ask label={t.edit} title={name} ok={t.save} button={inRow} act={(answers) => put(name, answers)}>
          <Subscription target={target} />
        </Ask>
        <Ask label={t.webhooks.renew} title={t.webhooks.renewTitle(name)} button={inRow} act={() => renew(name)}>
          <p>{t.webhooks.renewAbout}</p>
        </Ask>
        <Ask
          label={t.remove}
          title={t.removeTitle(name)}
          danger
          button={inRow}
          act={() => ask(api.DELETE('/api/v1/webhooks/{name}', named(name)))}
        >
          <p>{t.webhooks.removeAbout}</p>
        </Ask>
      </>
    )
  const state = ({ failures, next_attempt }: Target) => (
    <>
      <Badge tone={failures ? 'bad' : 'good'}>{failures ? t.webhooks.failing(failures) : t.webhooks.working}</Badge>
      {next_attempt && (
        <div className="muted small">
          {t.webhooks.next} <When time={next_attempt} />
        </div>
      )}
    </>
  )
  const add = (
    <Ask label={t.webhooks.add} title={t.webhooks.add} ok={t.add} button={{ type: 'primary' }} act={create}>
      <NameField />
      <Subscription />
    </Ask>
  )
  return (
    <Page title={t.webhooks.title} about={t.webhooks.about} actions={add}>
      <Card flush>
        <Loaded query={query}>
          {({ webhooks }) => (
            <Listing
              label={t.webhooks.title}
              rows={webhooks}
              empty={
                <Empty icon={<ApiOutlined />} title={t.webhooks.none}>
                  {t.webhooks.noneAbout}
                </Empty>
              }
              columns={[
                { title: t.name, cell: ({ name }) => <Link to={`/operate/webhooks/${encodeURIComponent(name)}`}>{name}</Link> },
                { title: t.webhooks.host, cell: (target) => target.host },
                {
                  title: t.webhooks.events,
                  kind: 'text',
                  cell: ({ events, pools, teams }) => (
                    <>
                      {events?.join(', ') || t.all}
                      {!!pools?.length && <div className="muted small">{`${t.pools}: ${pools.join(', ')}`}</div>}
                      {!!teams?.length && <div className="muted small">{`${t.teams.title}: ${teams.join(', ')}`}</div>}
                    </>
                  ),
                },
                { title: t.state, cell: state },
                { title: t.deliveries.states.pending, kind: 'figure', cell: (target) => format.count(target.pending) },
                { title: t.actions, kind: 'actions', cell: (target) => actionsOf(target) },
              ]}
            />
          )}
        </Loaded>
      </Card>
      {dialog}
    </Page>
  )
}

function Subscription({ target }: { target?: Target }) {
  const t = useAccessMessages()
  return (
    <>
      <label className="field">
        URL
        <Input
          name="url"
          type="url"
          required={!target}
          autoComplete="off"
          placeholder={target ? t.webhooks.keepUrl(target.host) : 'https://'}
        />
      </label>
      <Choice name="events" label={t.webhooks.events} initial={target?.events ?? []} options={events} placeholder={t.all} />
      <PoolsField label={t.pools} initial={target?.pools} placeholder={t.all} />
      <TeamsField label={t.teams.title} initial={target?.teams} placeholder={t.all} />
    </>
  )
}
