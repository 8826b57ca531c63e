import { SearchOutlined } from '@ant-design/icons'
import { useQuery } from '@tanstack/react-query'
import { Input, Segmented, Select } from 'antd'
import { Link } from 'react-router'
import { api, ask } from '../api/client'
import { useCan } from '../app/session'
import { useAddress } from '../kit/address'
import { useFormat } from '../kit/format'
import { Card, Page } from '../kit/layout'
import { Listing, Meter } from '../kit/Listing'
import { Empty } from '../kit/states'
import { labelOf, useCatalogue, type Tag } from '../tags/catalogue'
import { LiveMark } from '../tags/LiveMark'
import { useTagMessages } from '../tags/messages'
import { searchTags } from '../tags/search'
import { WithCatalogue } from '../tags/WithCatalogue'
import { useOperateMessages } from './messages'
import { Notice } from './pieces'
import { TagDrawer } from './TagDrawer'

const poolsInRow = 3

export function Tags() {
  const t = useOperateMessages()
  return (
    <Page title={t.parts.tags} about={t.tags.about}>
      <WithCatalogue>
        <Catalogue />
      </WithCatalogue>
    </Page>
  )
}

function Catalogue() {
  const [t, { types }, format] = [useOperateMessages().tags, useTagMessages(), useFormat()]
  const { tags, products, find } = useCatalogue()
  const [address, change] = useAddress()
  const pools = useQuery({
    queryKey: ['pools', 'tags'],
    enabled: useCan('pools:read'),
    queryFn: () => ask(api.GET('/api/v1/pools', { params: { query: { overview: true } } })),
    select: ({ pools }) => {
      const users = new Map<string, string[]>()
      for (const pool of pools) for (const tag of pool.tags ?? []) users.set(tag, [...(users.get(tag) ?? []), pool.name])
      return users
    },
  })
  const usersOf = (tag: Tag) => pools.data?.get(tag.name) ?? []
  const filled = (tag: Tag) => 1 - tag.missing / products
  const groupOf = (tag: Tag) => tag.group ?? tag.source ?? ''
  const filters: Record<string, (tag: Tag) => boolean> = {
    all: () => true,
    live: (tag) => tag.live,
    gaps: (tag) => tag.missing > 0,
    ...(pools.data && { used: (tag) => usersOf(tag).length > 0, unused: (tag) => usersOf(tag).length === 0 }),
  }
  const [text, group] = [address.get('find') ?? '', address.get('group')]
  const [only, kept] = Object.entries(filters).find(([name]) => name === address.get('only')) ?? ['all', () => true]
  const found = searchTags(tags, text).filter((tag) => kept(tag) && (!group || groupOf(tag) === group))
  const open = find(address.get('tag') ?? '')
  const links = (names: string[]) =>
    names.map((name) => (
      <Link key={name} to={`/pools/${encodeURIComponent(name)}`}>
        {name}
      </Link>
    ))
  return (
    <>
      <div className="row wrap">
        <Input
          style={{ width: 240 }}
          aria-label={t.search}
          placeholder={t.search}
          prefix={<SearchOutlined aria-hidden className="muted" />}
          value={text}
          onChange={(event) => change({ find: event.target.value }, { typing: true })}
        />
        <Select
          style={{ width: 170 }}
          aria-label={t.group}
          virtual={false}
          value={group ?? ''}
          options={[...new Set(['', ...tags.map(groupOf)])].map((value) => ({ value, label: value || t.allGroups }))}
          onChange={(group) => change({ group })}
        />
        <Segmented
          aria-label={t.show}
          value={only}
          options={Object.entries(t.only).flatMap(([value, label]) => (value in filters ? { value, label } : []))}
          onChange={(only) => change({ only })}
        />
        <span className="grow" />
        <span className="muted" role="status">
          {t.shown(format.count(found.length), format.count(tags.length))}
        </span>
      </div>
      <Notice tone="bad" title={t.poolsFailed} lines={[pools.error?.message]} />
      <Card flush>
        <Listing
          label={t.tag}
          rows={found}
          empty={<Empty title={t.none}>{t.noneAbout}</Empty>}
          columns={[
            {
              title: t.tag,
              kind: 'text',
              by: (tag) => labelOf(tag).toLowerCase(),
              cell: (tag) => (
                <>
                  <button className="plain as-link" onClick={() => change({ tag: tag.name })}>
                    {labelOf(tag)}
                  </button>{' '}
                  <LiveMark tag={tag} />
                  <div className="muted small">{[tag.label && tag.name, tag.description].filter(Boolean).join(' · ')}</div>
                </>
              ),
            },
            { title: t.type, by: (tag) => types[tag.type], cell: (tag) => types[tag.type] },
            tags.some((tag) => tag.group) && { title: t.group, by: groupOf, cell: groupOf },
            { title: t.source, by: (tag) => tag.source ?? '', cell: (tag) => tag.source ?? '—' },
            {
              title: t.filled,
              kind: 'figure',
              by: filled,
              cell: (tag) => (
                <>
                  {format.percent(filled(tag))} <Meter share={filled(tag)} tone={filled(tag) < 0.5 ? 'warn' : 'accent'} />
                </>
              ),
            },
            pools.data !== undefined && {
              title: t.usedBy,
              kind: 'text',
              by: (tag) => -usersOf(tag).length,
              cell: (tag) => (
                <span className="row wrap" style={{ rowGap: 0 }}>
                  {links(usersOf(tag).slice(0, poolsInRow))}
                  {usersOf(tag).length === 0 && <span className="muted">—</span>}
                  {usersOf(tag).length > poolsInRow && (
                    <button className="plain muted" onClick={() => change({ tag: tag.name })}>
                      +{usersOf(tag).length - poolsInRow}
                    </button>
                  )}
                </span>
              ),
            },
          ]}
        />
      </Card>
      {open && <TagDrawer tag={open} pools={pools.data && links(usersOf(open))} onClose={() => change({ tag: undefined })} />}
    </>
  )
}
