import { FilterOutlined } from '@ant-design/icons'
import { useCallback, useState } from 'react'
import { statusOf } from '../api/client'
import { Card, Page } from '../kit/layout'
import { useSettled } from '../kit/settled'
import { Empty } from '../kit/states'
import { useCount } from '../products/count'
import { ProductDrawer } from '../products/ProductDrawer'
import { RuleEditor } from '../rule/RuleEditor'
import { useCatalogue } from '../tags/catalogue'
import { WithCatalogue } from '../tags/WithCatalogue'
import { Actions } from './Actions'
import { Breakdown } from './Breakdown'
import { Count } from './Count'
import { Marks } from './Marks'
import { useSelectMessages } from './messages'
import { Results } from './Results'
import { useSelectState } from './state'
import { Target } from './Target'
import { Why } from './Why'
import './select.css'

export default function Select() {
  return (
    <WithCatalogue>
      <Selection />
    </WithCatalogue>
  )
}

function Selection() {
  const t = useSelectMessages()
  const catalogue = useCatalogue()
  const { rule, product, state, change } = useSelectState()
  const [faulty, setFaulty] = useState(false)
  const count = useCount({ rule })
  // The count comes first. Everything else follows when typing pauses.
  const settled = useSettled(rule)
  const close = useCallback(() => change({ product: undefined }), [change])
  return (
    <Page title={t.title} about={t.asOf(catalogue.day)} actions={<Actions state={state} change={change} faulty={faulty} />}>
      <Card>
        <RuleEditor
          value={rule}
          onChange={(rule, typing) => change({ rule }, { typing })}
          onFault={setFaulty}
          funnel={count.data && { total: catalogue.products, counts: count.data.funnel?.map((step) => step.count) ?? [] }}
          aside={
            <Count query={count} faulty={faulty}>
              <Target change={change} />
            </Count>
          }
        />
        <Marks rule={settled} state={state} change={change} />
      </Card>
      {statusOf(count.error) === 400 && faulty ? (
        <Card>
          <Empty icon={<FilterOutlined />} title={t.mendFirst} />
        </Card>
      ) : (
        <div className="selection">
          <Results rule={settled} state={state} change={change} />
          <Breakdown rule={settled} state={state} change={change} />
        </div>
      )}
      {product && (
        <ProductDrawer product={product} onClose={close}>
          <Why rule={settled} product={product} state={state} change={change} />
        </ProductDrawer>
      )}
    </Page>
  )
}
