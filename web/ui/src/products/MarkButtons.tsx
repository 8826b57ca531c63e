import { PushpinFilled, PushpinOutlined, StopFilled, StopOutlined } from '@ant-design/icons'
import { useCan } from '../app/session'
import { Badge } from '../kit/layout'
import { marked, type Marks } from './keys'
import { useProductMessages } from './messages'
import './products.css'

/** Plain buttons, since a table has many. */
export function MarkButtons({ product, state, change }: { product: string; state: Marks; change: (marks: Marks) => void }) {
  const t = useProductMessages()
  if (!useCan('pools:edit')) return null
  const [pinned, blocked] = [state.pin.includes(product), state.block.includes(product)]
  return (
    <>
      <button
        className="plain mark pin"
        aria-label={t.pin(product)}
        title={t.pinMeans}
        aria-pressed={pinned}
        onClick={() => change(marked(state, [product], pinned ? 'neither' : 'pin'))}
      >
        {pinned ? <PushpinFilled aria-hidden /> : <PushpinOutlined aria-hidden />}
      </button>
      <button
        className="plain mark block"
        aria-label={t.block(product)}
        title={t.blockMeans}
        aria-pressed={blocked}
        onClick={() => change(marked(state, [product], blocked ? 'neither' : 'block'))}
      >
        {blocked ? <StopFilled aria-hidden /> : <StopOutlined aria-hidden />}
      </button>
    </>
  )
}

export function MarkBadge({ product, state }: { product: string; state: Marks }) {
  const t = useProductMessages()
  if (state.pin.includes(product)) return <Badge tone="accent">{t.pinned}</Badge>
  return state.block.includes(product) && <Badge tone="bad">{t.blocked}</Badge>
}
