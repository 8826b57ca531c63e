import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query'
import { Button, Input } from 'antd'
import dayjs from 'dayjs'
import { api, ask, type Schemas } from '../../api/client'
import { useAddress } from '../../kit/address'
import { useFormat } from '../../kit/format'
import { Card, Page } from '../../kit/layout'
import { Listing } from '../../kit/Listing'
import { useSettled } from '../../kit/settled'
import { Empty } from '../../kit/states'
import { useAccessMessages } from './messages'
import { Paged } from './Paged'

const filters = ['actor', 'action', 'subject', 'from', 'to'] as const

export function Audit() {
  const [t, format] = [useAccessMessages().audit, useFormat()]
  const [address, change] = useAddress()
  const settled = useSettled(address, 250)
  const [actor, action, subject, from, to] = filters.map((name) => settled.get(name)?.trim() || undefined)
  // The days are the browser's, as are the times that the log shows.
  const wanted = { actor, action, subject, from: from && dayjs(from).format(), to: to && dayjs(to).add(1, 'day').format() }
  const query = useInfiniteQuery({
    queryKey: ['audit', wanted],
    queryFn: ({ pageParam: cursor }) => ask(api.GET('/api/v1/audit', { params: { query: { ...wanted, cursor, limit: 50 } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    staleTime: 0,
  })
  const filtered = filters.some((name) => address.has(name))
  const narrowing = (name: 'actor' | 'action' | 'subject') => ({
    title: t[name],
    kind: name === 'subject' ? ('text' as const) : undefined,
    cell: (entry: Schemas['Entry']) => (
      <button className="plain narrows" title={t.narrow} onClick={() => change({ [name]: entry[name] })}>
        {entry[name]}
      </button>
    ),
  })
  return (
    <Page title={t.title} about={t.about}>
      <div className="row" style={{ alignItems: 'end' }}>
        {filters.map((name) => (
          <label key={name} className="field small" style={{ width: 180 }}>
            {t[name]}
            <Input
              {...((name === 'from' || name === 'to') && { type: 'date', max: '9999-12-31' })}
              placeholder={name === 'action' ? 'pool, pool.publish' : undefined}
              value={address.get(name) ?? ''}
              onChange={(event) => change({ [name]: event.target.value }, { typing: true })}
            />
          </label>
        ))}
        {filtered && (
          <Button type="link" onClick={() => change(Object.fromEntries(filters.map((name) => [name, undefined])))}>
            {t.clear}
          </Button>
        )}
      </div>
      <Card flush>
        <Paged query={query}>
          {(pages) => (
            <Listing
              label={t.title}
              rows={pages.flatMap((page) => page.entries)}
              step={Infinity}
              empty={<Empty title={t.none}>{filtered && t.noneAbout}</Empty>}
              columns={[
                { title: t.time, cell: ({ time }) => <span title={time}>{format.moment(time)}</span> },
                narrowing('actor'),
                narrowing('action'),
                narrowing('subject'),
                { title: t.detail, kind: 'text', cell: (entry) => entry.detail },
              ]}
            />
          )}
        </Paged>
      </Card>
    </Page>
  )
}
