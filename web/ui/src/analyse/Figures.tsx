import { useMemo } from 'react'
import { useFormat } from '../kit/format'
import { Listing, type Column } from '../kit/Listing'
import { opens } from './drill'
import { byValue, type Line } from './lines'
import { useAnalyseMessages } from './messages'
import type { Drill, Shown } from './Result'

/** The answer as a table, under its total. A heading sorts on the server, so it also decides which groups are the top. */
export function Figures({ shown, drill, sort }: { shown: Shown; drill: Drill; sort: (sort: string[]) => void }) {
  const t = useAnalyseMessages()
  const { answer, asked, subject, lines, dimensions, measures, time, words } = shown
  const order = asked.sort?.[0] ?? time
  const total: Line = { now: answer.total, before: answer.previous?.total }
  // Each period's rest stands after that period's groups.
  const rows = useMemo(
    () => (time && order === time ? lines.toSorted((a, b) => byValue(a.now[time], b.now[time])) : lines),
    [lines, order, time],
  )
  const sorting = (name: string, first: '' | '-') => ({
    sorted: order === name ? ('ascending' as const) : order === `-${name}` ? ('descending' as const) : undefined,
    onSort: () => sort([order === name ? `-${name}` : order === `-${name}` ? name : first + name]),
  })
  const columns: Column<Line>[] = [
    ...dimensions.map((name, i) => ({
      title: words.dimension(name),
      kind: name === time ? undefined : ('text' as const),
      ...sorting(name, ''),
      cell: (line: Line) => {
        if (line === total) return i === 0 && t.total
        const text = words.value(name, line.now[name])
        if (!opens(subject, line.now, name)) return text
        return (
          <button className="plain opens" title={t.lookInto(text)} onClick={() => drill(line.now, [name])}>
            {text}
          </button>
        )
      },
    })),
    ...measures.map((measure) => ({
      title: words.measure(measure),
      kind: 'figure' as const,
      ...sorting(measure.name, '-'),
      cell: ({ now, before }: Line) => (
        <>
          {words.figure(measure, now[measure.name])}
          {before && (
            <div className="small muted">
              {t.was(words.figure(measure, before[measure.name]))}{' '}
              <Difference now={now[measure.name]} before={before[measure.name]} />
            </div>
          )}
        </>
      ),
    })),
  ]
  return <Listing label={t.charts.table} rows={rows} total={total} columns={columns} />
}

/** The relative change. Nothing says whether more is better, so its colour tells only the direction. */
export function Difference({ now, before }: { now: unknown; before: unknown }) {
  const format = useFormat()
  if (typeof now !== 'number' || typeof before !== 'number' || before === 0 || now === before) return null
  const size = format.percent(Math.abs((now - before) / before))
  return <span className={`small figure ${now > before ? 'accent' : 'warn'}`}>{`${now > before ? '+' : '−'}${size}`}</span>
}
