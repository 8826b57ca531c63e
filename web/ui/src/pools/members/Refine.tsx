import { FilterOutlined } from '@ant-design/icons'
import { useMutation } from '@tanstack/react-query'
import { App, Button } from 'antd'
import { useState } from 'react'
import { useNavigate } from 'react-router'
import { api, download } from '../../api/client'
import { useAddress } from '../../kit/address'
import { useFormat } from '../../kit/format'
import { Card } from '../../kit/layout'
import { useSettled } from '../../kit/settled'
import { Empty, Loaded } from '../../kit/states'
import { ColumnPicker } from '../../products/ColumnPicker'
import { sortedTag, useColumns } from '../../products/columns'
import { useCount } from '../../products/count'
import { useProducts } from '../../products/pages'
import { ProductTable } from '../../products/ProductTable'
import { RuleEditor } from '../../rule/RuleEditor'
import { inPool, narrowed } from '../../rule/tree'
import { useCatalogue } from '../../tags/catalogue'
import { DownloadMenu } from '../files'
import { Figure } from '../figures'
import type { Pool } from '../pool'
import { DayPicker } from './DayPicker'
import { useMemberMessages } from './messages'

/** Selects again among a pool's members, now or on a day. */
export function Refine({ pool }: { pool: Pool }) {
  const t = useMemberMessages().refine
  const format = useFormat()
  const { key, title, day: today } = useCatalogue()
  const { message } = App.useApp()
  const navigate = useNavigate()
  const [address, change] = useAddress()
  const [faulty, setFaulty] = useState(false)
  const [rule, day, sort] = [address.get('rule') ?? '', address.get('day') ?? '', address.getAll('sort')]
  const within = { pool: pool.name, day: day || undefined }
  const total = useCount({ ...within, rule: '' }).data?.count
  const { data: answer } = useCount({ ...within, rule })
  const settled = useSettled(rule)
  const columns = useColumns(settled, { sort, columns: address.has('column') ? address.getAll('column') : undefined })
  const { query, onEnd } = useProducts({ ...within, rule: settled, columns, sort })
  const opening = useMutation({
    mutationFn: async () => navigate(`/?${new URLSearchParams({ rule: await narrowed(rule, [inPool(pool.name, day)]) })}`),
    onError: (error) => void message.error(error.message),
  })
  const save = (format: 'csv' | 'xlsx' | 'jsonl') => {
    const body = { ...within, rule, sort, columns: [...new Set([key, title ?? key, ...columns])] }
    return download(
      `${pool.name}-${day || today}-refined.${format}`,
      api.POST('/api/v1/select/export', { params: { query: { format } }, body, parseAs: 'blob' }),
    )
  }
  const above = (
    <>
      <span className="pool-hint">{day ? t.thatDay : t.about}</span>
      <DayPicker pool={pool} day={day} onChange={(day) => change({ day })} />
    </>
  )
  const actions = (
    <>
      <ColumnPicker
        columns={columns}
        onChange={(column, hidden) => change({ column, sort: sort.filter((entry) => sortedTag(entry) !== hidden) })}
      />
      <DownloadMenu formats={['csv', 'xlsx', 'jsonl']} disabled={faulty} save={save} />
      <Button disabled={faulty} title={t.toSelectAbout} onClick={() => opening.mutate()}>
        {t.toSelect}
      </Button>
    </>
  )
  return (
    <>
      <Card title={t.title} actions={above}>
        <RuleEditor
          value={rule}
          onChange={(rule, typing) => change({ rule }, { typing })}
          onFault={setFaulty}
          funnel={answer && total !== undefined ? { total, counts: answer.funnel?.map((step) => step.count) ?? [] } : undefined}
          aside={
            <Figure label={t.matching} tone={faulty ? 'muted' : undefined}>
              {answer && total !== undefined ? `${format.count(answer.count)} / ${format.count(total)}` : '—'}
            </Figure>
          }
        />
      </Card>
      <Card flush title={t.results} actions={actions}>
        <Loaded query={query}>
          {(items) =>
            items.length === 0 ? (
              <Empty icon={<FilterOutlined />} title={t.none} />
            ) : (
              <ProductTable
                items={items}
                columns={columns}
                sort={sort}
                resetKey={JSON.stringify([settled, sort, day])}
                onEnd={onEnd}
                onSort={(sort) => change({ sort })}
                onOpen={(product) => change({ product, on: day })}
              />
            )
          }
        </Loaded>
      </Card>
    </>
  )
}
