import { SortDescendingOutlined } from '@ant-design/icons'
import { Panel } from '../kit/Panel'
import { scoreName, sortedTag } from '../products/columns'
import { useProductMessages } from '../products/messages'
import { Order } from '../products/Order'
import { useCatalogue } from '../tags/catalogue'
import { scoreChange, type Props } from './state'

/** The order of the results, in a panel. */
export function Sort({ state, change }: Omit<Props, 'rule'>) {
  const t = useProductMessages().sort
  const catalogue = useCatalogue()
  const first = sortedTag(state.sort[0] ?? '')
  return (
    <Panel
      label={t.button}
      text={first ? t.by(first === scoreName ? t.score : catalogue.label(first)) : undefined}
      width={400}
      button={{ type: 'text', icon: <SortDescendingOutlined aria-hidden /> }}
    >
      {() => <Order state={state} change={({ sort, score }, typing) => change({ sort, ...scoreChange(score) }, { typing })} />}
    </Panel>
  )
}
