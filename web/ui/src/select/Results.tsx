import { FilterOutlined } from '@ant-design/icons'
import { useMutation } from '@tanstack/react-query'
import { Button } from 'antd'
import { memo } from 'react'
import { useCan } from '../app/session'
import { useFormat } from '../kit/format'
import { Card } from '../kit/layout'
import { Empty, Loaded } from '../kit/states'
import { ColumnPicker } from '../products/ColumnPicker'
import { sortedTag, useColumns } from '../products/columns'
import { useCount } from '../products/count'
import { MarkBadge, MarkButtons } from '../products/MarkButtons'
import { useProducts } from '../products/pages'
import { ProductTable } from '../products/ProductTable'
import { parse, print } from '../rule/tree'
import { useCatalogue } from '../tags/catalogue'
import { useSelectMessages } from './messages'
import { Sort } from './Sort'
import type { Props } from './state'

export const Results = memo(function Results({ rule, state, change }: Props) {
  const t = useSelectMessages()
  const canMark = useCan('pools:edit')
  const { sort, score } = state
  const columns = useColumns(rule, state)
  const { query, onEnd } = useProducts({ rule, columns, sort, score })

  const actions = (
    <>
      <Sort state={state} change={change} />
      <ColumnPicker
        columns={columns}
        onChange={(column, hidden) => change({ column, sort: sort.filter((entry) => sortedTag(entry) !== hidden) })}
      />
    </>
  )
  return (
    <Card flush title={t.results} actions={actions}>
      <Loaded query={query}>
        {(items) =>
          items.length === 0 ? (
            <Nothing rule={rule} change={change} />
          ) : (
            <ProductTable
              items={items}
              columns={columns}
              sort={sort}
              height={680}
              resetKey={JSON.stringify([rule, sort, score])}
              onEnd={onEnd}
              onSort={(sort) => change({ sort })}
              onOpen={(product) => change({ product })}
              mark={({ key }) => <MarkBadge product={key} state={state} />}
              actions={canMark ? ({ key }) => <MarkButtons product={key} state={state} change={change} /> : undefined}
            />
          )
        }
      </Loaded>
    </Card>
  )
})

/** Names the condition that left nothing. */
function Nothing({ rule, change }: Omit<Props, 'state'>) {
  const t = useSelectMessages()
  const format = useFormat()
  const { products } = useCatalogue()
  const { data, isPlaceholderData } = useCount({ rule })
  const funnel = (!isPlaceholderData && data?.funnel) || []
  const step = funnel.findIndex(({ count }) => count === 0)
  const removal = useMutation({
    mutationFn: async () => {
      const { tree } = await parse(rule)
      const parts = tree?.kind === 'all' ? tree.parts?.toSpliced(step, 1) : []
      change({ rule: (await print({ kind: 'all', parts })).text })
    },
  })
  return (
    <Empty
      icon={<FilterOutlined />}
      title={t.nothing}
      action={step >= 0 && <Button onClick={() => removal.mutate()}>{t.removeIt}</Button>}
    >
      {step >= 0 && (
        <p>
          {t.emptiedBy(format.count(funnel[step - 1]?.count ?? products))} <code>{funnel[step]?.condition.slice(0, 300)}</code>
        </p>
      )}
      {removal.error?.message}
    </Empty>
  )
}
