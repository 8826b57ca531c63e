import { useQuery } from '@tanstack/react-query'
import { Drawer, Input } from 'antd'
import { useState, type ReactNode } from 'react'
import { Link } from 'react-router'
import { api, ask } from '../api/client'
import { useFormat } from '../kit/format'
import { Badge } from '../kit/layout'
import { Empty, Loaded } from '../kit/states'
import { narrowed, test } from '../rule/tree'
import { labelOf, useCatalogue, type Tag } from '../tags/catalogue'
import { LiveMark } from '../tags/LiveMark'
import { useTagMessages } from '../tags/messages'
import { searchTags } from '../tags/search'
import { useProductMessages } from './messages'
import type { Item } from './pages'
import { Picture } from './Picture'
import './products.css'

interface Props {
  /** The product's key; the drawer is closed without one. */
  product?: string | null
  onClose: () => void
  /** Stands above the pools: what this screen has to say about the product. */
  children?: ReactNode
}

/** One product, with all its tags and the pools that hold it. */
export function ProductDrawer({ product, onClose, children }: Props) {
  const t = useProductMessages()
  return (
    <Drawer open={Boolean(product)} onClose={onClose} title={t.product} size={520} destroyOnHidden>
      {product && <Product product={product}>{children}</Product>}
    </Drawer>
  )
}

function Product({ product, children }: { product: string; children?: ReactNode }) {
  const t = useProductMessages()
  const catalogue = useCatalogue()
  const query = useQuery({
    queryKey: ['product', catalogue.day, product],
    refetchInterval: catalogue.tags.some((tag) => tag.live) && 3000,
    queryFn: async () => {
      const rule = await narrowed('', [test(catalogue.key, '=', product)])
      const [{ items }, { members }] = await Promise.all([
        ask(api.POST('/api/v1/select', { body: { rule, columns: ['*'] } })),
        ask(api.POST('/api/v1/membership', { body: { keys: [product] } })),
      ])
      return { item: items?.[0], pools: members[product] ?? [] }
    },
  })
  return (
    <Loaded query={query}>
      {({ item, pools }) =>
        item ? (
          <div className="product">
            <div className="row">
              <Picture item={item} size={88} />
              <div className="grow">
                <h2>{String(item.tags[catalogue.title ?? ''] ?? item.key)}</h2>
                <p className="muted">
                  {[item.key, catalogue.category.flatMap((level) => item.tags[level] ?? []).join(' › ')]
                    .filter(Boolean)
                    .join(' · ')}
                </p>
              </div>
            </div>
            {children}
            <section className="field">
              <h3>{t.pools}</h3>
              <div className="row wrap">
                {pools.map((pool) => (
                  <Link key={pool} to={`/pools/${encodeURIComponent(pool)}`}>
                    <Badge tone="accent">{pool}</Badge>
                  </Link>
                ))}
                {pools.length === 0 && <p className="muted">{t.noPools}</p>}
              </div>
            </section>
            <Tags item={item} />
          </div>
        ) : (
          <Empty title={t.gone}>{product}</Empty>
        )
      }
    </Loaded>
  )
}

function Tags({ item }: { item: Item }) {
  const t = useProductMessages()
  const { other, none } = useTagMessages()
  const format = useFormat()
  const { tags } = useCatalogue()
  const [text, setText] = useState('')
  const groups = new Map<string, Tag[]>()
  for (const tag of searchTags(tags, text)) {
    const group = tag.group ?? tag.source ?? other
    groups.set(group, [...(groups.get(group) ?? []), tag])
  }
  return (
    <section className="stack">
      <div className="row">
        <h3 className="grow">{t.tags}</h3>
        <Input
          style={{ width: 220 }}
          aria-label={t.filter}
          placeholder={t.filter}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </div>
      {[...groups].map(([group, tags]) => (
        <div key={group}>
          <p className="muted small">{group}</p>
          <dl>
            {tags.map((tag) => (
              <div key={tag.name}>
                <dt title={tag.description ?? tag.name}>
                  {labelOf(tag)} <LiveMark tag={tag} />
                </dt>
                <dd>
                  {format.value(item.tags[tag.name], tag.type)}{' '}
                  <span className="muted">{item.tags[tag.name] != null && tag.unit}</span>
                </dd>
              </div>
            ))}
          </dl>
        </div>
      ))}
      {groups.size === 0 && <p className="muted">{none}</p>}
    </section>
  )
}
