import { SendOutlined } from '@ant-design/icons'
import { useInfiniteQuery, useMutation } from '@tanstack/react-query'
import { App, Button, Drawer, Segmented } from 'antd'
import { useState } from 'react'
import { useParams } from 'react-router'
import { api, ask, type Schemas } from '../../api/client'
import { useAddress } from '../../kit/address'
import { Ask } from '../../kit/Ask'
import { useFormat } from '../../kit/format'
import { Badge, Card, Page } from '../../kit/layout'
import { Listing } from '../../kit/Listing'
import { Empty } from '../../kit/states'
import { Act, inRow, When } from '../pieces'
import { useUnits } from '../units'
import { useAccessMessages } from './messages'
import { Paged } from './Paged'

type Delivery = Schemas['Delivery']

const tones = { pending: 'accent', delivered: 'good', failed: 'bad' } as const
const states = ['pending', 'delivered', 'failed'] as const
const outcome = (attempt?: Schemas['Attempt']) => (attempt ? (attempt.error ?? `HTTP ${attempt.status}`) : '—')

/** What was sent to one webhook, and how it went. */
export function Deliveries() {
  const { deliveries: t, all, actions, state: stateTitle } = useAccessMessages()
  const { message } = App.useApp()
  const name = useParams().id ?? ''
  const [address, change] = useAddress()
  const [open, setOpen] = useState<Delivery>()
  const state = states.find((state) => state === address.get('state'))
  const query = useInfiniteQuery({
    queryKey: ['webhooks', name, state],
    queryFn: ({ pageParam: before }) =>
      ask(api.GET('/api/v1/webhooks/{name}/deliveries', { params: { path: { name }, query: { state, before } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next,
    refetchInterval: (query) => !query.state.error && 3000,
  })
  const testing = useMutation({
    mutationFn: () => ask(api.POST('/api/v1/webhooks/{name}/test', { params: { path: { name } } })),
    onSuccess: ({ state, attempts }) =>
      void (state === 'delivered' ? message.success(t.arrived) : message.error(outcome(attempts.at(-1)))),
    onError: (error) => void message.error(error.message),
    onSettled: () => query.refetch(),
  })
  const actionsOf = ({ id, state }: Delivery) => {
    const one = { params: { path: { name, id } } }
    return (
      <>
        <Act
          label={state === 'pending' ? t.tryNow : t.again}
          act={() => ask(api.POST('/api/v1/webhooks/{name}/deliveries/{id}/redeliver', one))}
        />
        {state === 'pending' && (
          <Ask
            label={t.skip}
            title={t.skipTitle(id)}
            danger
            button={inRow}
            act={() => ask(api.POST('/api/v1/webhooks/{name}/deliveries/{id}/skip', one))}
          >
            <p>{t.skipAbout}</p>
          </Ask>
        )}
      </>
    )
  }
  const controls = (
    <>
      <Segmented
        aria-label={stateTitle}
        value={state ?? ''}
        options={[{ value: '', label: all }, ...states.map((value) => ({ value, label: t.states[value] }))]}
        onChange={(state) => change({ state })}
      />
      <Button icon={<SendOutlined aria-hidden />} loading={testing.isPending} onClick={() => testing.mutate()}>
        {t.test}
      </Button>
    </>
  )
  return (
    <Page title={name} about={t.about} actions={controls}>
      <Card flush>
        <Paged query={query}>
          {(pages) => (
            <Listing
              label={t.title}
              rows={pages.flatMap((page) => page.deliveries)}
              step={Infinity}
              empty={<Empty title={t.none}>{!state && t.noneAbout}</Empty>}
              columns={[
                {
                  title: t.event,
                  cell: (delivery) => (
                    <button className="plain as-link" onClick={() => setOpen(delivery)}>
                      {delivery.type}
                    </button>
                  ),
                },
                { title: t.pool, cell: (delivery) => delivery.pool ?? '—' },
                { title: t.time, cell: (delivery) => <When time={delivery.created} /> },
                { title: stateTitle, cell: ({ state }) => <Badge tone={tones[state]}>{t.states[state]}</Badge> },
                { title: t.attempts, kind: 'figure', cell: (delivery) => delivery.attempts.length },
                { title: t.outcome, kind: 'text', cell: (delivery) => outcome(delivery.attempts.at(-1)) },
                { title: actions, kind: 'actions', cell: actionsOf },
              ]}
            />
          )}
        </Paged>
      </Card>
      {open && <Sent delivery={open} onClose={() => setOpen(undefined)} />}
    </Page>
  )
}

function Sent({ delivery, onClose }: { delivery: Delivery; onClose: () => void }) {
  const [t, format, units] = [useAccessMessages().deliveries, useFormat(), useUnits()]
  return (
    <Drawer open title={delivery.type} size={600} onClose={onClose}>
      <div className="stack">
        <p className="muted">
          webhook-id <code>{delivery.message}</code>
        </p>
        <Card title={t.attempts} flush>
          <Listing
            label={t.attempts}
            rows={delivery.attempts.toReversed()}
            columns={[
              { title: t.time, cell: (attempt) => format.moment(attempt.time) },
              { title: t.outcome, kind: 'text', cell: outcome },
              { title: t.took, kind: 'figure', cell: (attempt) => units.duration(attempt.millis / 1000) },
            ]}
          />
        </Card>
        <pre>{JSON.stringify(delivery.body, null, 2)}</pre>
      </div>
    </Drawer>
  )
}
