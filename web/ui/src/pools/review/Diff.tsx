import { DownloadOutlined } from '@ant-design/icons'
import { useMutation } from '@tanstack/react-query'
import { App, Button, Table } from 'antd'
import { Link } from 'react-router'
import { api, ask, saveFile, type Schemas } from '../../api/client'
import { useAddress } from '../../kit/address'
import { useFormat } from '../../kit/format'
import { Card } from '../../kit/layout'
import { useColumns } from '../../products/columns'
import { ProductTable } from '../../products/ProductTable'
import { useItems } from '../members/items'
import { Figure, Turnover } from '../figures'
import { Notice, some } from '../Notice'
import { about, pathOf, type Pool } from '../pool'
import { useReviewMessages } from './messages'
import { Unfilled } from './Unfilled'

type Preview = Schemas['PoolPreview']

export function Totals({ preview }: { preview: Preview }) {
  const t = useReviewMessages()
  const format = useFormat()
  const unknown = [...(preview.unknown?.include ?? []), ...(preview.unknown?.exclude ?? [])]
  return (
    <div className="stack">
      <div className="pool-figures">
        <Figure label={t.members}>
          {format.count(preview.before)} → {format.count(preview.count)}
        </Figure>
        <Figure label={t.join} tone={preview.join ? 'good' : 'muted'}>
          {format.count(preview.join)}
        </Figure>
        <Figure label={t.leave} tone={preview.leave ? 'bad' : 'muted'}>
          {format.count(preview.leave)}
        </Figure>
        {preview.at_start && <Figure label={t.atStart}>{format.count(preview.at_start.count)}</Figure>}
      </div>
      <p className="pool-hint">
        {t.matched(format.count(preview.matched))} {preview.reordered && t.reordered}{' '}
        {!preview.active && (preview.at_start ? t.notStarted : t.ended)}
      </p>
      {preview.unfilled && <Unfilled unfilled={preview.unfilled} />}
      {unknown.length > 0 && <p className="warn small">{t.unknown(some(unknown))}</p>}
      {preview.warning && <Notice tone="warn">{t.shrinks}</Notice>}
      {preview.dependants?.map(({ pool, join, leave, warning }) => (
        <p key={pool} className="row wrap">
          <span className="muted">{t.alsoChanges}</span>
          <Link to={pathOf(pool)}>{pool}</Link>
          <Turnover joined={join} left={leave} />
          {warning && <span className="warn">{t.shrinks}</span>}
        </p>
      ))}
    </div>
  )
}

/** Who would join and who would leave, and the proposals that would be published. */
export function Diff({ pool, preview }: { pool: Pool; preview: Preview }) {
  const t = useReviewMessages()
  const { at_start: start, proposals } = preview
  const side = { pool, token: preview.token }
  return (
    <>
      <div className="pool-halves">
        {start ? (
          <Side {...side} title={t.joiningAtStart} count={start.join} from={preview} pick={(all) => all.at_start?.joining} />
        ) : (
          <Side {...side} title={t.joining} count={preview.join} from={preview} pick={(all) => all.joining} />
        )}
        <Side {...side} title={t.leaving} count={preview.leave} from={preview} pick={(all) => all.leaving} />
      </div>
      {proposals && <Offers effect={proposals} />}
    </>
  )
}

interface SideProps {
  pool: Pool
  token: string
  title: string
  count: number
  from: Preview
  pick: (preview: Preview) => string[] | null | undefined
}

function Side({ pool, token, title, count, from, pick }: SideProps) {
  const t = useReviewMessages()
  const format = useFormat()
  const { message } = App.useApp()
  const [, change] = useAddress()
  const keys = pick(from) ?? []
  const columns = useColumns(pool.rule ?? '', { sort: [] }).slice(0, 2)
  const items = useItems(keys, columns)
  const saving = useMutation({
    mutationFn: async () => {
      const all = await ask(api.GET('/api/v1/pools/{name}/preview', about(pool.name, { limit: 1_000_000 })))
      if (all.token !== token) throw new Error(t.drifted)
      saveFile(`${pool.name} - ${title}.txt`, new Blob([(pick(all) ?? []).join('\n')]))
    },
    onError: (error) => void message.error(error.message),
  })
  const partial = keys.length < count && (
    <>
      <span className="pool-hint">{t.firstOf(format.count(keys.length), format.count(count))}</span>
      <Button size="small" icon={<DownloadOutlined aria-hidden />} loading={saving.isPending} onClick={() => saving.mutate()}>
        {t.allKeys}
      </Button>
    </>
  )
  return (
    <Card flush={count > 0} title={title} actions={partial}>
      {count === 0 ? (
        <p className="muted">{t.nobody}</p>
      ) : (
        <ProductTable items={items} columns={columns} height={420} onOpen={(product) => change({ product })} />
      )}
    </Card>
  )
}

function Offers({ effect }: { effect: Schemas['PoolOfferEffect'] }) {
  const t = useReviewMessages().offers
  const format = useFormat()
  const terms = (offer?: Schemas['SnapshotProposed']) =>
    offer ? [offer.merchant, ...Object.entries(offer.fields).map(([name, value]) => `${name}: ${value ?? '—'}`)].join(' · ') : '—'
  const totals = (
    <>
      <span className="muted">{t.totals(format.count(effect.count), format.count(effect.changed))}</span>
      {effect.failing > 0 && <span className="warn">{t.failing(format.count(effect.failing))}</span>}
    </>
  )
  return (
    <Card flush title={t.title} actions={totals}>
      {effect.changes.length > 0 && (
        <Table
          className="pool-table"
          rowKey="key"
          dataSource={effect.changes}
          pagination={{ pageSize: 20, hideOnSinglePage: true, showSizeChanger: false }}
          columns={[
            { title: t.product, dataIndex: 'key' },
            { title: t.from, render: (_, { from }) => terms(from) },
            { title: t.to, render: (_, { to }) => terms(to) },
          ]}
        />
      )}
    </Card>
  )
}
