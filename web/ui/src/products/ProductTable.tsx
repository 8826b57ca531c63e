import { ArrowDownOutlined, ArrowUpOutlined } from '@ant-design/icons'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import { useFormat } from '../kit/format'
import { isNumeric, useCatalogue } from '../tags/catalogue'
import { LiveMark } from '../tags/LiveMark'
import { useProductMessages } from './messages'
import type { Item } from './pages'
import { Picture } from './Picture'
import { useRowKeys } from './rows'
import './products.css'

const rowHeight = 46
const spareRows = 8

interface Props {
  items: Item[]
  /** Tags to show after the product's picture, title and key. */
  columns: string[]
  /** As the API has it, such as `['-price']`. */
  sort?: string[]
  /** A click on a heading sorts by it; with Shift, after the others. */
  onSort?: (sort: string[]) => void
  onOpen?: (key: string) => void
  /** Called when the last rows come into view. */
  onEnd?: () => unknown
  actions?: (item: Item) => ReactNode
  /** Shown after the key. */
  mark?: (item: Item) => ReactNode
  /** When it changes, the table goes back to its top. */
  resetKey?: string
  height?: number
}

/** Any number of products. Only the rows in view are drawn. */
export function ProductTable({ items, columns, sort = [], onSort, onOpen, onEnd, actions, mark, resetKey, height = 600 }: Props) {
  const t = useProductMessages()
  const format = useFormat()
  const catalogue = useCatalogue()
  const box = useRef<HTMLDivElement>(null)
  const rowKeys = useRowKeys<HTMLTableSectionElement>()
  const [top, setTop] = useState(0)
  const last = Math.min(items.length, top + Math.ceil(height / rowHeight) + spareRows)
  const first = Math.max(0, Math.min(top, last) - spareRows)

  useEffect(() => {
    if (last === items.length) onEnd?.()
  }, [last, items.length, onEnd])
  useEffect(() => {
    box.current?.scrollTo({ top: 0 })
  }, [resetKey])

  const titleTag = catalogue.title ?? catalogue.key
  const shown = columns
    .filter((name) => name !== titleTag && name !== catalogue.key)
    .map((name) => {
      const tag = catalogue.find(name)
      const scored = name === '_score'
      // A column's decimals line up, with no more places than its values use.
      const places = Math.max(0, ...items.slice(0, 50).map((item) => String(item.tags[name]).split('.')[1]?.length ?? 0))
      return {
        name: tag?.name ?? name,
        tag,
        places,
        label: scored ? t.score : catalogue.label(name),
        numeric: scored || isNumeric(tag),
      }
    })

  const heading = ({ name, tag, label, numeric }: (typeof shown)[number]) => {
    const direction = sort.includes(`-${name}`) ? 'descending' : sort.includes(name) ? 'ascending' : undefined
    const next = (direction ? direction === 'ascending' : numeric) ? `-${name}` : name
    const others = sort.filter((entry) => entry !== name && entry !== `-${name}`)
    const content = (
      <>
        <span className="clip">{label}</span>
        <LiveMark tag={tag} />
        {direction && (direction === 'ascending' ? <ArrowUpOutlined aria-hidden /> : <ArrowDownOutlined aria-hidden />)}
      </>
    )
    return (
      <th key={name} scope="col" aria-sort={direction} className={numeric ? 'numeric' : undefined}>
        {onSort && tag?.type !== 'list' ? (
          <button
            type="button"
            className="plain"
            title={t.sortBy(label)}
            onClick={(event) => onSort(event.shiftKey ? [...others, next] : [next])}
          >
            {content}
          </button>
        ) : (
          <span>{content}</span>
        )}
      </th>
    )
  }

  return (
    <div
      ref={box}
      className="products"
      style={{ maxHeight: height }}
      tabIndex={0}
      role="group"
      aria-label={t.products}
      onScroll={(event) => setTop(Math.floor(event.currentTarget.scrollTop / rowHeight))}
    >
      <table aria-rowcount={onEnd ? -1 : items.length + 1} style={{ minWidth: 320 + 112 * shown.length }}>
        <colgroup>
          <col style={{ width: shown.length ? 270 : undefined }} />
          {shown.length > 0 && <col span={shown.length} />}
          {actions && <col style={{ width: 76 }} />}
        </colgroup>
        <thead>
          <tr aria-rowindex={1}>
            {heading({ name: titleTag, tag: undefined, places: 0, label: t.product, numeric: false })}
            {shown.map(heading)}
            {actions && (
              <th scope="col" className="actions">
                <span className="unseen">{t.actions}</span>
              </th>
            )}
          </tr>
        </thead>
        <tbody {...rowKeys}>
          {first > 0 && <tr aria-hidden style={{ height: first * rowHeight }} />}
          {items.slice(first, last).map((item, i) => {
            const title = String(item.tags[titleTag] ?? item.key)
            return (
              <tr key={item.key} aria-rowindex={first + i + 2} style={{ height: rowHeight }}>
                <td>
                  <div className="row">
                    <Picture item={item} size={34} />
                    <div className="grow">
                      {onOpen ? (
                        <button type="button" className="plain clip product-title" title={title} onClick={() => onOpen(item.key)}>
                          {title}
                        </button>
                      ) : (
                        <div className="clip product-title">{title}</div>
                      )}
                      <div className="row muted small">
                        {title !== item.key && <span className="clip">{item.key}</span>}
                        {mark?.(item)}
                      </div>
                    </div>
                  </div>
                </td>
                {shown.map(({ name, tag, numeric, places }) => {
                  // A column that was only just chosen is not missing, but on its way.
                  const value = item.tags[name]
                  const text =
                    value === undefined
                      ? ''
                      : name === '_score'
                        ? Number(value).toFixed(3)
                        : format.value(value, tag?.type, places)
                  return (
                    <td key={name} className={numeric ? 'clip numeric' : 'clip'} title={text}>
                      {text}
                    </td>
                  )
                })}
                {actions && <td className="actions">{actions(item)}</td>}
              </tr>
            )
          })}
          {last < items.length && <tr aria-hidden style={{ height: (items.length - last) * rowHeight }} />}
        </tbody>
      </table>
    </div>
  )
}
