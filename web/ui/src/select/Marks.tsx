import { CloseOutlined, PushpinFilled, PushpinOutlined, StopFilled, StopOutlined } from '@ant-design/icons'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Button } from 'antd'
import { memo } from 'react'
import { api, ask } from '../api/client'
import { useCan } from '../app/session'
import { useFormat } from '../kit/format'
import { Badge } from '../kit/layout'
import { useCatalogue } from '../tags/catalogue'
import { useSelectMessages } from './messages'
import { marked, withMarks, type Props } from './state'

const mostListed = 8

/** The pinned and the blocked products, and the count once they are taken into account. */
export const Marks = memo(function Marks({ rule, state, change }: Props) {
  const t = useSelectMessages()
  const format = useFormat()
  const { key: keyTag, day } = useCatalogue()
  const any = state.pin.length + state.block.length > 0
  const { data: count } = useQuery({
    queryKey: ['count-marked', day, rule, state.pin, state.block],
    enabled: any,
    placeholderData: keepPreviousData,
    queryFn: async () =>
      (await ask(api.POST('/api/v1/select', { body: { rule: await withMarks(rule, keyTag, state), limit: 0 } }))).count,
  })
  if (!any) return null
  const list = (name: 'pin' | 'block', title: string) =>
    state[name].length > 0 && (
      <div className="row wrap" role="group" aria-label={title}>
        <span className="muted">{title}</span>
        {state[name].slice(0, mostListed).map((key) => (
          <Badge key={key} tone={name === 'pin' ? 'accent' : 'bad'}>
            <button className="plain" onClick={() => change({ product: key })}>
              {key}
            </button>{' '}
            <button className="plain" aria-label={t.free(key)} onClick={() => change(marked(state, [key], 'neither'))}>
              <CloseOutlined aria-hidden />
            </button>
          </Badge>
        ))}
        {state[name].length > mostListed && (
          <span className="muted">{t.more(format.count(state[name].length - mostListed))}</span>
        )}
        <Button type="link" size="small" onClick={() => change({ [name]: undefined })}>
          {t.clear}
        </Button>
      </div>
    )
  return (
    <div className="marks row wrap">
      {list('pin', t.pinned)}
      {list('block', t.blocked)}
      <span className="grow" />
      {count !== undefined && <span className="muted figure">{t.withMarks(format.count(count))}</span>}
    </div>
  )
})

/** Plain buttons, since a table has many. */
export function MarkButtons({ product, state, change }: Omit<Props, 'rule'> & { product: string }) {
  const t = useSelectMessages()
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

export function MarkBadge({ product, state }: Pick<Props, 'state'> & { product: string }) {
  const t = useSelectMessages()
  if (state.pin.includes(product)) return <Badge tone="accent">{t.pinned}</Badge>
  return state.block.includes(product) && <Badge tone="bad">{t.blocked}</Badge>
}
