import { Input } from 'antd'
import { useState } from 'react'
import type { Schemas } from '../../api/client'
import { useFormat } from '../../kit/format'
import { Badge, Card } from '../../kit/layout'
import { Listing } from '../../kit/Listing'
import { Empty } from '../../kit/states'
import { useBuildMessages } from './messages'
import type { Report } from './report'

type Category = Schemas['Category']

const differs = ({ source, clickhouse, search }: Category) => clickhouse !== source || (search !== null && search !== source)

/** What each engine holds of each category, beside the sources. Those that needed attention come first. */
export function Reconciliation({ build }: { build: Report }) {
  const [t, format] = [useBuildMessages().reconciliation, useFormat()]
  const [text, setText] = useState('')
  const all = build.categories ?? []
  const repairsOf = (row: Category) => build.repairs?.filter((repair) => repair.category === row.category) ?? []
  const rank = (row: Category) => (differs(row) ? 0 : repairsOf(row).length ? 1 : 2)
  const rows = all
    .filter((row) => row.category.toLowerCase().includes(text.trim().toLowerCase()))
    .sort((a, b) => rank(a) - rank(b))
  const sum = (of: (row: Category) => number | null) => rows.reduce((sum, row) => sum + (of(row) ?? 0), 0)
  const searched = all.some((row) => row.search !== null)
  const total = {
    category: t.total,
    source: sum((row) => row.source),
    clickhouse: sum((row) => row.clickhouse),
    search: searched ? sum((row) => row.search) : null,
  }
  const wrong = all.filter(differs).length
  const settled = build.state !== 'running'
  const result = (row: Category) => {
    if (row === total || !settled) return null
    if (differs(row)) return <Badge tone="bad">{t.differs}</Badge>
    const repairs = repairsOf(row).map(({ engine, found, action }) => t.repair(engine, format.count(found), action))
    return (
      <>
        <Badge tone={repairs.length ? 'warn' : 'good'}>{repairs.length ? t.repaired : t.agrees}</Badge> {repairs.join('; ')}
      </>
    )
  }
  const actions = (
    <>
      {settled && (
        <Badge tone={wrong ? 'bad' : 'good'}>{wrong ? t.wrong(format.count(wrong)) : t.allAgree(format.count(all.length))}</Badge>
      )}
      <Input aria-label={t.search} placeholder={t.search} value={text} onChange={(event) => setText(event.target.value)} />
    </>
  )
  return (
    <Card title={t.title} actions={actions} flush>
      <Listing
        label={t.title}
        rows={rows}
        total={total}
        step={10}
        empty={<Empty title={t.none} />}
        columns={[
          { title: t.category, kind: 'text', by: (row) => row.category, cell: (row) => row.category || t.uncategorised },
          { title: t.source, kind: 'figure', by: (row) => row.source, cell: (row) => format.count(row.source) },
          { title: 'ClickHouse', kind: 'figure', cell: (row) => format.count(row.clickhouse) },
          searched && { title: t.searchEngine, kind: 'figure', cell: (row) => format.value(row.search, 'int') },
          { title: t.result, kind: 'text', cell: result },
        ]}
      />
    </Card>
  )
}
