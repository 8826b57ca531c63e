import { useMemo } from 'react'
import { Chart } from '../kit/Chart'
import { useFormat } from '../kit/format'
import { useColours } from '../kit/theme'
import { isDated, isNumeric } from '../tags/catalogue'
import { byValue, grouped, keyOf, type Line } from './lines'
import type { Measure } from './measures'
import { useAnalyseMessages } from './messages'
import type { Drill, Shown } from './Result'

const [mostSeries, mostBars] = [12, 25]

interface Props {
  shown: Shown
  measure: Measure
  kind: 'line' | 'bars'
  drill: Drill
}

/** The first dimension runs along the axis, and each value of the others is a series. */
function plan({ lines: every, dimensions, time, subject, answer, asked }: Shown, measure: Measure, kind: Props['kind']) {
  const height = ({ now }: Line) => Math.abs(Number(now[measure.name]) || 0)
  const tallest = (lines: Line[]) => lines.reduce((most, line) => Math.max(most, height(line)), 0)
  // A long tail, summed up, would flatten the groups that were asked for.
  const top = every.filter(({ now }) => dimensions.every((name) => name in now))
  const dwarfed = tallest(top) > 0 && tallest(every) > 3 * tallest(top)
  const lines = dwarfed ? top : every
  const axis = time ?? dimensions[0] ?? ''
  const rest = dimensions.filter((name) => name !== axis)
  const field = subject.find(axis)
  const ordered = !!time || isNumeric(field) || isDated(field)
  const size = (group: Line[]) => group.reduce((sum, line) => sum + height(line), 0)
  const bars = grouped(lines, [axis])
  const rank = (group: Line[]) => (group.some(({ now }) => axis in now) ? size(group) : -1)
  if (rest.length && asked.sort?.[0] === `-${measure.name}`) bars.sort((a, b) => rank(b) - rank(a))
  const firsts = bars.flatMap((group) => group.slice(0, 1))
  const points = ordered ? firsts.sort((a, b) => byValue(a.now[axis], b.now[axis])) : firsts.slice(0, mostBars)
  const isRest = (group: Line[]) => rest.some((name) => group[0] && !(name in group[0].now))
  const all = grouped(lines, rest)
    .map((group) => ({ group, other: isRest(group), size: size(group) }))
    .sort((a, b) => Number(a.other) - Number(b.other) || b.size - a.size)
  const series = all.slice(0, mostSeries).map(({ group, other }) => {
    const at = new Map(group.map((line) => [keyOf(line, [axis]), line]))
    return { other, sample: group[0], lines: points.map((point) => at.get(keyOf(point, [axis]))) }
  })
  // Only parts that make up a whole are stacked. A list puts a row in several groups, and a tag is summed once a group.
  const adds = measure.fn === 'count' || (measure.fn === 'sum' && (!subject.source || !!subject.find(measure.of ?? '')?.column))
  const lacking =
    dwarfed || answer.truncated || !!asked.having || series.length < all.length || (!time && top.length < every.length)
  const stacked = kind === 'bars' && adds && !lacking && !rest.some((name) => subject.find(name)?.type === 'list')
  const cut = points.length < firsts.length || series.length < all.length
  return { axis, rest, points, series, stacked, cut, dwarfed, sideways: kind === 'bars' && !ordered }
}

export function Drawing({ shown, measure, kind, drill }: Props) {
  const [t, format, colours] = [useAnalyseMessages(), useFormat(), useColours()]
  const layout = useMemo(() => plan(shown, measure, kind), [shown, measure, kind])
  const { words, answer } = shown
  const option = useMemo(() => {
    const { axis, rest, points, series, stacked, sideways } = layout
    const drawn = (period: 'now' | 'before') =>
      series.map(({ sample, lines, other }, i) => {
        const name = rest.length
          ? other
            ? t.other
            : rest.map((name) => words.value(name, sample?.now[name])).join(' · ')
          : words.measure(measure)
        const palette = colours.series.slice(0, -1)
        const hue = palette[i % palette.length] ?? colours.accent
        const color = other ? colours.series.at(-1) : i < palette.length ? hue : mixed(hue, colours.text)
        const earlier = period === 'before'
        return {
          name: earlier ? t.earlier(name) : name,
          type: kind === 'line' ? 'line' : 'bar',
          color,
          data: lines.map((line) => line?.[period]?.[measure.name] ?? null),
          stack: stacked ? period : undefined,
          barMaxWidth: sideways ? 18 : 48,
          barGap: '8%',
          symbol: 'circle',
          symbolSize: points.length > 45 || earlier ? 2 : 5,
          triggerLineEvent: true,
          itemStyle: { opacity: earlier ? 0.4 : 1 },
          lineStyle: earlier ? { type: 'dashed', width: 1.5, opacity: 0.6 } : { width: 2 },
          emphasis: { focus: rest.length ? 'series' : 'none' },
        }
      })
    const [now, before] = [drawn('now'), answer.previous ? drawn('before') : []]
    const legend = (series.length > 1 ? now : [...now, ...before]).map(({ name }) => name)
    const along = {
      type: 'category',
      data: points.map(({ now }) => words.value(axis, now[axis])),
      inverse: sideways,
      axisLabel: sideways ? { width: 170, overflow: 'truncate' } : {},
    }
    const small = (value: number) => (Math.abs(value) < 1000 ? format.number(value) : format.compact(value))
    const across = { type: 'value', axisLabel: { formatter: words.isShare(measure) ? format.percent : small } }
    return {
      grid: { top: legend.length > 1 ? 40 : 12, right: 28 },
      legend: {
        show: legend.length > 1,
        type: 'scroll',
        data: legend,
        icon: 'roundRect',
        itemWidth: 10,
        itemHeight: 10,
        left: 0,
        selectedMode: before.length === 0,
      },
      tooltip: {
        trigger: now.length + before.length > mostSeries ? 'item' : 'axis',
        axisPointer: { type: kind === 'line' ? 'line' : 'shadow' },
        valueFormatter: (value: unknown) => words.figure(measure, value),
      },
      xAxis: sideways ? across : along,
      yAxis: sideways ? along : across,
      series: [...now, ...before],
    }
  }, [layout, measure, kind, words, answer, colours, format, t])

  if (!shown.lines.some(({ now }) => typeof now[measure.name] === 'number')) return <p className="muted">{t.notDrawn}</p>
  const { axis, rest, points, series, stacked, sideways, cut, dwarfed } = layout
  const thickness = 10 + 13 * (answer.previous ? 1.8 : 1) * (stacked ? 1 : Math.min(3, series.length))
  return (
    <>
      <Chart
        label={t.chartOf(words.measure(measure), shown.dimensions.map(words.dimension).join(', '))}
        option={option}
        height={sideways ? Math.min(720, Math.max(160, 60 + points.length * thickness)) : 320}
        onClick={({ seriesIndex = 0, dataIndex }) => {
          const one = series[seriesIndex % series.length]
          const line = one?.lines[dataIndex] ?? (rest.length ? one?.sample : undefined)
          if (line) drill(line.now, rest.length && (shown.time || !one?.lines[dataIndex]) ? rest : [axis, ...rest])
        }}
      />
      {(cut || dwarfed) && <p className="muted small">{cut ? t.partlyDrawn : t.restNotDrawn}</p>}
    </>
  )
}

/** Halfway between two colours, for the series that the palette does not reach. */
function mixed(a: string, b: string) {
  const channel = (colour: string, i: number) => parseInt(colour.slice(1 + 2 * i, 3 + 2 * i), 16)
  return `rgb(${[0, 1, 2].map((i) => Math.round((channel(a, i) + channel(b, i)) / 2)).join()})`
}
