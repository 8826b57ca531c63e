import { useQuery } from '@tanstack/react-query'
import { Input, Select } from 'antd'
import { memo } from 'react'
import { api, ask } from '../api/client'
import { treeOf, type Draft } from './draft'
import type { Edit } from './Group'
import { useRuleMessages } from './messages'
import { valueOf } from './tree'
import { Counted } from './ValueList'

export const PoolCondition = memo(function PoolCondition({ draft, edit }: { draft: Draft; edit: Edit }) {
  const t = useRuleMessages()
  const pools = useQuery({ queryKey: ['pools', 'names'], queryFn: () => ask(api.GET('/api/v1/pools')) })
  const [name = '', day = ''] = draft.values.map((value) => value.text)
  const change = (change: Partial<Draft>) => edit(draft.id, (draft) => ({ ...draft, ...change }))
  return (
    <div className="condition" role="group" aria-label={t.addPool}>
      <span className="condition-subject">{t.product}</span>
      <Select
        aria-label={t.operator}
        virtual={false}
        value={draft.not ? 'out' : 'in'}
        options={[
          { value: 'in', label: t.inPool },
          { value: 'out', label: t.notInPool },
        ]}
        onChange={(side) => change({ not: side === 'out' })}
      />
      <div className="row condition-values">
        <Select
          className="grow"
          aria-label={t.pool}
          placeholder={t.pool}
          showSearch
          popupMatchSelectWidth={280}
          value={name || undefined}
          notFoundContent={pools.error?.message}
          options={pools.data?.pools?.flatMap((pool) =>
            pool.published ? { value: pool.name, count: pool.published.count } : [],
          )}
          optionRender={({ data }) => <Counted name={data.value} count={data.count} />}
          onChange={(name) => change({ values: [name, day].map(valueOf) })}
        />
        <Input
          type="date"
          className="pool-day"
          aria-label={t.poolDay}
          title={t.poolDay}
          value={day}
          onChange={(event) => change({ values: [name, event.target.value].map(valueOf) })}
        />
      </div>
      <p className="condition-note small muted">{!treeOf(draft) && t.unfinished}</p>
    </div>
  )
})
