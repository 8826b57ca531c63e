import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query'
import { useMemo } from 'react'
import { api, ask, download, type Schemas } from '../../api/client'
import { useAddress } from '../../kit/address'
import { useFormat } from '../../kit/format'
import { Badge, Card } from '../../kit/layout'
import { Empty, Failure, Loaded, Loading } from '../../kit/states'
import { ColumnPicker } from '../../products/ColumnPicker'
import { columnsOf, testedTags } from '../../products/columns'
import { useProductMessages } from '../../products/messages'
import { withIdentity } from '../../products/pages'
import { ProductTable } from '../../products/ProductTable'
import { useCatalogue } from '../../tags/catalogue'
import { DownloadMenu } from '../files'
import { about, useDays, type Pool } from '../pool'
import { Facts } from '../review/Definition'
import { useReviewMessages } from '../review/messages'
import { Unfilled } from '../review/Unfilled'
import { useVersion } from '../review/Versions'
import { DayPicker } from './DayPicker'
import { useMemberMessages } from './messages'
import { Ticker } from './Ticker'

type Version = Schemas['PoolVersion']

const pageSize = 100
/** Refreshing asks for every page again. */
const mostPagesRefreshed = 5

/** The members now or on a day, beside the version that chose them. */
export function Members({ pool }: { pool: Pool }) {
  const t = useMemberMessages()
  const { versionOf } = useReviewMessages()
  const [address] = useAddress()
  const day = address.get('day') ?? ''
  const days = useDays(pool)
  const onDay = days.data && (days.data.find((snapshot) => snapshot.day === day) ?? pool.published)
  const version = useVersion(pool.name, (day ? onDay : pool.published)?.version)
  if (day && days.error) return <Failure error={days.error} retry={days.refetch} />
  return (
    <Loaded query={version}>
      {(version) => (
        <div className="pool-split">
          <List pool={pool} day={day} version={version} />
          <div className="stack">
            {!day && <Ticker pool={pool.name} />}
            <Card title={t.chosenBy(versionOf(version.version))}>
              <Facts fields={{ ...version, description: undefined, team: undefined }} />
            </Card>
            {!day && pool.unfilled && (
              <Card title={t.unfilled}>
                <Unfilled unfilled={pool.unfilled} />
              </Card>
            )}
          </div>
        </div>
      )}
    </Loaded>
  )
}

function List({ pool, day, version }: { pool: Pool; day: string; version: Version }) {
  const t = useMemberMessages()
  const { pinned } = useProductMessages()
  const format = useFormat()
  const catalogue = useCatalogue()
  const [address, change] = useAddress()
  const rules = [version.require ?? '', version.rule ?? '']
  const tested = useQuery({ queryKey: ['tested', rules], queryFn: () => Promise.all(rules.map(testedTags)) })
  const chosen = address.has('column') ? address.getAll('column') : undefined
  const used = [...new Set([...(version.caps ?? []).map((cap) => cap.per), ...(tested.data ?? []).flat()])].slice(0, 4)
  const columns = columnsOf(catalogue, used, { columns: chosen, sort: chosen ? [] : (version.sort ?? []), score: version.score })
  const asked = { day: day || undefined, columns: withIdentity(catalogue, columns), limit: pageSize }
  const query = useInfiniteQuery({
    queryKey: ['pools', 'members', pool.name, version.version, asked],
    enabled: !tested.isPending,
    queryFn: ({ pageParam: cursor, signal }) =>
      ask(api.GET('/api/v1/pools/{name}/members', { ...about(pool.name, { ...asked, cursor }), signal })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    refetchInterval: (query) => !day && (query.state.data?.pages.length ?? Infinity) <= mostPagesRefreshed && 2000,
    refetchOnWindowFocus: false,
    gcTime: 0,
  })
  const pages = query.data?.pages
  const { items, places } = useMemo(() => {
    const all = pages?.flatMap((page) => page.items ?? []) ?? []
    return {
      items: all.map(({ key, tags, fields }) => ({ key, tags: { ...tags, ...fields } })),
      places: new Map(all.map(({ key, merchant }, i) => [key, [`#${i + 1}`, merchant].filter(Boolean).join(' · ')])),
    }
  }, [pages])
  const { starts, ends } = version
  const ended = ends && Date.parse(ends) <= query.dataUpdatedAt
  const inactive = ended ? t.ended(format.moment(ends)) : starts && t.starts(format.moment(starts))
  const pins = useMemo(() => new Set(version.include), [version])
  const more = query.hasNextPage && !query.isFetching && !query.isPlaceholderData && !query.error
  const save = (format: 'csv' | 'xlsx' | 'jsonl' | 'parquet') => {
    const query = { format, day: asked.day, columns: [...new Set([catalogue.key, catalogue.title ?? catalogue.key, ...columns])] }
    const call = api.GET('/api/v1/pools/{name}/export', { ...about(pool.name, query), parseAs: 'blob' })
    return download(`${pool.name}-${day || catalogue.day}.${format}`, call)
  }
  const actions = (
    <>
      {pages?.[0] && (
        <span className="muted figure" role="status">
          {t.count(format.count(pages[0].count))}
          {!day && pages.length > mostPagesRefreshed && ` · ${t.paused}`}
        </span>
      )}
      <ColumnPicker columns={columns} onChange={(column) => change({ column })} />
      <DayPicker pool={pool} day={day} onChange={(day) => change({ day })} />
      <DownloadMenu formats={['csv', 'xlsx', 'jsonl', 'parquet']} save={save} />
    </>
  )
  return (
    <Card flush title={t.title} actions={actions}>
      {query.error ? (
        <Failure error={query.error} retry={query.refetch} />
      ) : !pages ? (
        <Loading />
      ) : items.length === 0 ? (
        <Empty title={t.none}>{!day && !pool.published?.active ? inactive : t.noneAbout}</Empty>
      ) : (
        <ProductTable
          items={items}
          columns={[...(version.proposals?.fields ?? []).map((field) => field.name), ...columns]}
          height={580}
          resetKey={day}
          onEnd={more ? query.fetchNextPage : undefined}
          onOpen={(product) => change({ product, on: day })}
          mark={({ key }) => (
            <>
              <span className="figure clip">{places.get(key)}</span>
              {pins.has(key) && <Badge tone="accent">{pinned}</Badge>}
            </>
          )}
        />
      )}
    </Card>
  )
}
