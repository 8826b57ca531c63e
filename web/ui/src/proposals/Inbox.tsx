import { Button } from 'antd'
import { useState } from 'react'
import { Link } from 'react-router'
import { api, ask, download, type Schemas } from '../api/client'
import { useAddress } from '../kit/address'
import { useFormat } from '../kit/format'
import { Card } from '../kit/layout'
import { Empty } from '../kit/states'
import { useItems } from '../pools/members/items'
import { usePoolMessages } from '../pools/messages'
import { Ask } from '../pools/Ask'
import { DownloadMenu } from '../pools/files'
import { Notice } from '../pools/Notice'
import { about, pathOf, refresh, useMayEdit, type Pool } from '../pools/pool'
import { ColumnPicker } from '../products/ColumnPicker'
import { isNumeric, useCatalogue } from '../tags/catalogue'
import { useProposalMessages } from './messages'
import { filterOf, useProposals, type Proposal } from './proposals'
import { idOf, ProposalTable } from './ProposalTable'

type Verdict = 'accept' | 'reject'

/** A decision is about what was on screen when its dialog opened. */
interface Deciding {
  verdict: Verdict
  count: number
  scope: Schemas['ProposalsReview']
}

/** Every merchant's proposals for a pool, and the decisions on them. */
export function Inbox({ pool }: { pool: Pool }) {
  const t = useProposalMessages()
  const { toReview } = usePoolMessages()
  const format = useFormat()
  const [address, change] = useAddress()
  const mayDecide = useMayEdit(pool)
  const filter = filterOf(address)
  const query = useProposals(pool.name, true, filter)
  const [ids, setIds] = useState<string[]>([])
  const [deciding, setDeciding] = useState<Deciding>()
  const [outcome, setOutcome] = useState<Schemas['ProposalsReviewOutcome'] & { verdict: Verdict }>()
  const shown = query.data?.pages.flatMap((page) => page.proposals) ?? []
  const catalogue = useCatalogue()
  // At first the tags that the checks mention, such as the price that a discount is off.
  const mentioned = pool.proposals?.conditions?.flatMap(({ rule }) => rule.split(/[^\p{L}\p{N}_]+/u)) ?? []
  const named = (address.has('column') ? address.getAll('column') : mentioned).flatMap((name) => catalogue.find(name)?.name ?? [])
  const columns = [...new Set(named)].filter((name) => name !== catalogue.key && name !== catalogue.title)
  const items = new Map(useItems([...new Set(shown.map(({ key }) => key))], columns).map((item) => [item.key, item.tags]))
  const titleOf = (key: string) => items.get(key)?.[catalogue.title ?? '']?.toString()
  const chosen = shown.filter((proposal) => ids.includes(idOf(proposal)))
  const { states, through } = query.data?.pages[0] ?? {}
  // The API decides on all of a merchant's pending proposals, and so cannot follow the other filters.
  const allPending =
    filter.key || (filter.state ?? 'pending') !== 'pending' || query.isPlaceholderData ? 0 : (states?.pending ?? 0)
  const count = chosen.length || allPending
  const scope = chosen.length ? { ids: chosen.map(({ id }) => Number(id)) } : { through, merchant: filter.merchant }

  const decide = async ({ verdict, scope }: Deciding, reason: string) => {
    const made = await ask(
      api.POST(`/api/v1/pools/{name}/proposals/${verdict}`, { ...about(pool.name), body: { ...scope, reason } }),
    )
    await refresh()
    setIds([])
    setOutcome({ ...made, verdict })
  }
  const save = (format: 'csv' | 'xlsx' | 'jsonl') =>
    download(
      `${pool.name}-proposals.${format}`,
      api.GET('/api/v1/pools/{name}/proposals/export', { ...about(pool.name, { ...filter, format }), parseAs: 'blob' }),
    )
  const actions = (
    <>
      <span className="muted">{pool.proposals && `${t.deadline}: ${format.moment(pool.proposals.deadline)}`}</span>
      <ColumnPicker columns={columns} onChange={(column) => change({ column })} />
      <DownloadMenu formats={['csv', 'xlsx', 'jsonl']} save={save} />
      {mayDecide &&
        count > 0 &&
        (['reject', 'accept'] as const).map((verdict) => (
          <Button
            key={verdict}
            type={verdict === 'accept' ? 'primary' : 'default'}
            onClick={() => setDeciding({ verdict, count, scope })}
          >
            {(chosen.length ? t.inbox.chosen : t.inbox.allPending)(t.inbox[verdict], format.count(count))}
          </Button>
        ))}
    </>
  )
  return (
    <>
      {outcome && (
        <Notice
          tone={outcome.skipped.length ? 'warn' : 'good'}
          actions={<Link to={pathOf(pool.name, 'review')}>{toReview}</Link>}
        >
          <b>{t.inbox.done[outcome.verdict](format.count(outcome.decided))}</b> {t.inbox.notPublished}
          {outcome.skipped.length > 0 && <p>{t.inbox.skipped(format.count(outcome.skipped.length))}</p>}
          {outcome.skipped.slice(0, 10).map(({ id, key, reason }) => (
            <p key={id} className="small">
              {key ?? id}: {reason}
            </p>
          ))}
        </Notice>
      )}
      <Card flush title={t.inbox.title} actions={actions}>
        <ProposalTable
          query={query}
          fields={pool.proposals?.fields ?? []}
          searches={['merchant', 'key']}
          selection={
            mayDecide ? { ids, set: setIds, may: ({ state }) => state !== 'withdrawn' && state !== 'failed' } : undefined
          }
          empty={<Empty title={t.none}>{t.inbox.noneAbout}</Empty>}
          leading={[
            {
              title: t.product,
              render: (_, { key }) => (
                <>
                  <button className="plain product-title" onClick={() => change({ product: key })}>
                    {titleOf(key) ?? key}
                  </button>
                  {titleOf(key) && <p className="muted small">{key}</p>}
                </>
              ),
            },
            { title: t.merchant, dataIndex: 'merchant' },
            ...columns.map((name) => ({
              title: catalogue.label(name),
              align: isNumeric(catalogue.find(name)) ? ('right' as const) : undefined,
              render: (_: unknown, { key }: Proposal) => (
                <span className="figure muted">{format.value(items.get(key)?.[name], catalogue.find(name)?.type)}</span>
              ),
            })),
          ]}
        />
      </Card>
      {deciding && (
        <Ask
          title={t.inbox.confirm(t.inbox[deciding.verdict], format.count(deciding.count))}
          ok={t.inbox[deciding.verdict]}
          danger={deciding.verdict === 'reject'}
          note={{ label: t.inbox.reason[deciding.verdict], required: deciding.verdict === 'reject' }}
          act={(reason) => decide(deciding, reason)}
          onClose={() => setDeciding(undefined)}
        >
          {deciding.verdict === 'accept' && <p className="muted">{t.inbox.acceptAbout}</p>}
        </Ask>
      )}
    </>
  )
}
