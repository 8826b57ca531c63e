import { CloseOutlined } from '@ant-design/icons'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Button } from 'antd'
import { memo } from 'react'
import { api, ask } from '../api/client'
import { useFormat } from '../kit/format'
import { Badge } from '../kit/layout'
import { marked } from '../products/keys'
import { useProductMessages } from '../products/messages'
import { useCatalogue } from '../tags/catalogue'
import { useSelectMessages } from './messages'
import { withMarks, type Props } from './state'

const mostListed = 8

/** The pinned and the blocked products, and the count once they are taken into account. */
export const Marks = memo(function Marks({ rule, state, change }: Props) {
  const t = useSelectMessages()
  const { pinned, blocked } = useProductMessages()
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
      {list('pin', pinned)}
      {list('block', blocked)}
      <span className="grow" />
      {count !== undefined && <span className="muted figure">{t.withMarks(format.count(count))}</span>}
    </div>
  )
})
