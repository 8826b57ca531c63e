import { Table } from 'antd'
import type { Schemas } from '../api/client'
import { useFormat } from '../kit/format'
import { Notice, some } from '../pools/Notice'
import { useProposalMessages } from './messages'
import { Failed } from './ProposalTable'

/** What became of a submission, with each proposal that did not pass. */
export function Receipt({ receipt }: { receipt: Schemas['ProposalsReceipt'] }) {
  const t = useProposalMessages()
  const format = useFormat()
  const troubled = receipt.results.flatMap((result, i) =>
    result.state === 'failed' || result.state === 'refused' ? { ...result, i } : [],
  )
  const totals = (['pending', 'unchanged', 'failed', 'refused'] as const)
    .filter((name) => receipt[name] > 0)
    .map((name) => t.receipt[name](format.count(receipt[name])))
  return (
    <section className="stack" aria-label={t.receipt.title}>
      <Notice tone={troubled.length || !totals.length ? 'warn' : 'good'}>
        <b>{totals.join(' · ') || t.receipt.empty}</b>
        {!!receipt.ignored_columns?.length && <p>{t.receipt.ignored(some(receipt.ignored_columns))}</p>}
      </Notice>
      {troubled.length > 0 && (
        <Table
          className="pool-table"
          rowKey="i"
          dataSource={troubled}
          pagination={{ pageSize: 10, hideOnSinglePage: true, showSizeChanger: false }}
          columns={[
            { title: t.receipt.line, dataIndex: 'line', width: 80, hidden: !troubled[0]?.line },
            { title: t.key, dataIndex: 'key', width: 180 },
            {
              title: t.receipt.why,
              render: (_, { failed, problem, stands }) => (
                <>
                  <Failed checks={failed} />
                  {problem && <p>{problem}</p>}
                  {stands && <p className="muted small">{t.receipt.stands}</p>}
                </>
              ),
            },
          ]}
        />
      )}
    </section>
  )
}
