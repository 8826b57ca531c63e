import { ReloadOutlined, SearchOutlined } from '@ant-design/icons'
import { Button, Input, Segmented, Table, type TableColumnsType } from 'antd'
import type { ReactNode } from 'react'
import type { Schemas } from '../api/client'
import { useAddress } from '../kit/address'
import { useFormat } from '../kit/format'
import { Badge } from '../kit/layout'
import { Empty, Loaded } from '../kit/states'
import { More } from '../pools/More'
import { useProposalMessages } from './messages'
import { filterOf, states, tones, type Proposal, type useProposals } from './proposals'

/** The checks that a proposal failed. The three that every pool has are put in words. */
export function Failed({ checks }: { checks?: string[] | null }) {
  const t = useProposalMessages()
  const words = new Map(Object.entries(t.checks))
  return checks?.map((check) => <p key={check}>{words.get(check) ?? t.fails(check)}</p>)
}

export const idOf = ({ id, key }: Proposal) => String(id ?? key)

interface Props {
  query: ReturnType<typeof useProposals>
  fields: Schemas['SnapshotField'][]
  /** The columns that say which product it is, and whose. */
  leading: TableColumnsType<Proposal>
  /** The text filters, by the address's parameter. */
  searches: ('key' | 'merchant')[]
  /** Left out where the user can do nothing to a proposal. */
  selection?: { ids: string[]; set: (ids: string[]) => void; may: (proposal: Proposal) => boolean }
  empty: ReactNode
}

/** Proposals under their filters, for staff and for merchants. */
export function ProposalTable({ query, fields, leading, searches, selection, empty }: Props) {
  const t = useProposalMessages()
  const format = useFormat()
  const [address, change] = useAddress()
  const filter = filterOf(address)
  const counts = query.data?.pages[0]?.states ?? {}
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0)
  const columns: TableColumnsType<Proposal> = [
    ...leading,
    ...fields.map(({ name, type }): TableColumnsType<Proposal>[number] => ({
      title: name,
      align: type === 'decimal' || type === 'int' ? 'right' : undefined,
      render: (_, proposal) => <span className="figure">{format.value(proposal.fields[name], type)}</span>,
    })),
    { title: t.state, render: (_, { state }) => <Badge tone={tones[state]}>{t.states[state]}</Badge> },
    {
      title: t.remarks,
      render: (_, { failed, reason, decider, rivals }) => (
        <>
          <Failed checks={failed} />
          {reason && <p>{reason}</p>}
          {decider && <p className="muted small">{t.decidedBy(decider)}</p>}
          {!!rivals && <p className="warn small">{t.rivals(rivals)}</p>}
        </>
      ),
    },
    { title: t.submitted, width: 180, render: (_, { submitted }) => <span className="muted">{format.moment(submitted)}</span> },
  ]
  const unfiltered = !filter.key && !filter.merchant && !query.isPlaceholderData
  if (query.data && total === 0 && unfiltered) return empty
  return (
    <>
      <div className="row pool-filters">
        <Segmented
          aria-label={t.state}
          value={filter.state ?? ''}
          options={[
            { value: '', label: `${t.all} ${format.count(total)}` },
            ...states.map((value) => ({ value, label: `${t.states[value]} ${format.count(counts[value] ?? 0)}` })),
          ]}
          onChange={(state) => change({ state })}
        />
        <span className="grow" />
        {searches.map((name) => (
          <Input
            key={name}
            allowClear
            style={{ width: 180 }}
            prefix={<SearchOutlined aria-hidden />}
            aria-label={t.search[name]}
            placeholder={t.search[name]}
            value={address.get(name) ?? ''}
            onChange={(event) => change({ [name]: event.target.value }, { typing: true })}
          />
        ))}
        <Button aria-label={t.refresh} title={t.refresh} icon={<ReloadOutlined />} onClick={() => query.refetch()} />
      </div>
      <Loaded query={query}>
        {({ pages }) =>
          pages[0]?.count === 0 ? (
            <Empty icon={<SearchOutlined />} title={t.noMatch} />
          ) : (
            <Table<Proposal>
              className="pool-table"
              rowKey={idOf}
              columns={columns}
              dataSource={pages.flatMap((page) => page.proposals)}
              pagination={false}
              scroll={fields.length > 4 ? { x: 700 + 130 * fields.length } : undefined}
              rowSelection={
                selection && {
                  selectedRowKeys: selection.ids,
                  onChange: (ids) => selection.set(ids.map(String)),
                  getTitleCheckboxProps: () => ({ 'aria-label': t.selectAll }),
                  getCheckboxProps: (proposal) => ({ disabled: !selection.may(proposal), 'aria-label': t.select(proposal.key) }),
                }
              }
            />
          )
        }
      </Loaded>
      {query.hasNextPage && <More query={query} />}
    </>
  )
}
