import { ArrowDownOutlined, ArrowUpOutlined } from '@ant-design/icons'
import { Button } from 'antd'
import { useState, type ReactNode } from 'react'
import { useFormat } from './format'
import { messages } from './language'
import './listing.css'

const useMessages = messages(
  { more: (left: string) => `Show more (${left} left)` },
  { more: (left) => `显示更多（还有 ${left} 条）` },
)

export interface Column<Row> {
  title: string
  cell: (row: Row) => ReactNode
  /** `actions` hides the title from sight. `text` takes the spare width, and wraps. */
  kind?: 'figure' | 'text' | 'actions'
  /** Lets the heading sort the rows by this. */
  by?: (row: Row) => string | number
  /** For rows that the server sorts. */
  sorted?: Order
  onSort?: () => void
}

export type Order = 'ascending' | 'descending'

interface Props<Row> {
  label: string
  rows: readonly Row[]
  columns: (Column<Row> | false)[]
  /** Stands first, whatever the order. */
  total?: Row
  /** In place of a table with no rows. */
  empty?: ReactNode
  /** How many rows to show at first, and how many more at each click. */
  step?: number
}

/** A plain table. Cells are keyed by position, so keep no state in them. */
export function Listing<Row>({ label, rows, total, empty, step = 50, ...props }: Props<Row>) {
  const [t, format] = [useMessages(), useFormat()]
  const [shown, setShown] = useState(step)
  const [sort, setSort] = useState<{ column: number; order: Order }>()
  if (rows.length === 0 && empty) return empty
  const columns = props.columns.filter((column) => column !== false)
  const by = sort && columns[sort.column]?.by
  const sign = sort?.order === 'descending' ? -1 : 1
  const ordered = by ? rows.toSorted((a, b) => sign * (by(a) < by(b) ? -1 : by(a) > by(b) ? 1 : 0)) : rows
  const cells = (row: Row) =>
    columns.map((column, i) => (
      <td key={i} className={column.kind}>
        {column.cell(row)}
      </td>
    ))
  const heading = ({ title, kind, by, sorted, onSort }: Column<Row>, column: number) => {
    const order = sort?.column === column ? sort.order : sorted
    const descending = order ? order === 'ascending' : kind === 'figure'
    const click = by ? () => setSort({ column, order: descending ? 'descending' : 'ascending' }) : onSort
    const Arrow = order === 'ascending' ? ArrowUpOutlined : ArrowDownOutlined
    return (
      <th key={column} className={kind} aria-sort={order}>
        {click ? (
          <button className="plain" onClick={click}>
            {title} {order && <Arrow aria-hidden />}
          </button>
        ) : (
          <span className={kind === 'actions' ? 'unseen' : undefined}>{title}</span>
        )}
      </th>
    )
  }
  return (
    <>
      <div className="listing" role="group" aria-label={label} tabIndex={0}>
        <table aria-label={label}>
          <thead>
            <tr>{columns.map(heading)}</tr>
          </thead>
          <tbody>
            {total && <tr className="total">{cells(total)}</tr>}
            {ordered.slice(0, shown).map((row, i) => (
              <tr key={i}>{cells(row)}</tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > shown && (
        <Button type="link" block className="listing-more" onClick={() => setShown(shown * 2 + step)}>
          {t.more(format.count(rows.length - shown))}
        </Button>
      )}
    </>
  )
}

/** A share as a short bar. Put its figure beside it. */
export function Meter({ share, tone = 'accent' }: { share: number; tone?: 'accent' | 'warn' }) {
  return (
    <span className={`listing-meter ${tone}`} aria-hidden>
      <i style={{ width: `${100 * Math.min(1, Math.max(0, share))}%` }} />
    </span>
  )
}
