import { BarChartOutlined } from '@ant-design/icons'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { App } from 'antd'
import { memo } from 'react'
import { useFormat } from '../kit/format'
import { Card } from '../kit/layout'
import { useSettled } from '../kit/settled'
import { Loaded } from '../kit/states'
import { narrowed } from '../rule/tree'
import { isNumeric, labelOf, useCatalogue, type Catalogue, type Tag } from '../tags/catalogue'
import { LiveMark } from '../tags/LiveMark'
import { useTagMessages } from '../tags/messages'
import { TagPicker } from '../tags/TagPicker'
import { barsOf, type Bar } from './bars'
import { useSelectMessages } from './messages'
import { ruleNow, type Props } from './state'

function usualTags({ category, tags }: Catalogue): string[] {
  const numbers = tags.filter(isNumeric)
  const brand = tags.find((tag) => /^brand$|^品牌$/i.test(tag.name))
  const price = numbers.find((tag) => /^price$|^价格$/i.test(tag.name)) ?? numbers[0]
  return [category[0], brand?.name, price?.name].filter((name) => name !== undefined)
}

/** The selection against the whole catalogue, by a few tags. */
export const Breakdown = memo(function Breakdown({ rule, state, change }: Props) {
  const t = useSelectMessages().breakdown
  const catalogue = useCatalogue()
  const settled = useSettled(rule)
  const tags = [...new Set(state.by ?? usualTags(catalogue))]
    .flatMap((name) => catalogue.find(name) ?? [])
    .filter((tag) => tag.name !== catalogue.key)
  const names = tags.map((tag) => tag.name)
  const toggle = ({ name }: Tag) => {
    const by = names.includes(name) ? names.filter((other) => other !== name) : [...names, name]
    change({ by: by.length ? by : catalogue.key }) // the key is never shown, so it can stand for a choice of none
  }
  const picker = (
    <TagPicker
      ticked={names}
      only={(tag) => tag.name !== catalogue.key}
      onPick={toggle}
      button={{ type: 'text', icon: <BarChartOutlined aria-hidden /> }}
    >
      {t.choose}
    </TagPicker>
  )
  return (
    <Card title={t.title} actions={picker}>
      <div className="stack">
        <div className="row small muted legend">
          <i /> {t.selection} <i /> {t.catalogue}
        </div>
        {tags.map((tag) => (
          <Bars key={tag.name} rule={settled} tag={tag} change={change} />
        ))}
      </div>
    </Card>
  )
})

const Bars = memo(function Bars({ rule, tag, change }: Omit<Props, 'state'> & { tag: Tag }) {
  const t = useSelectMessages().breakdown
  const { before, since } = useTagMessages()
  const format = useFormat()
  const { message } = App.useApp()
  const { day, products, tags } = useCatalogue()
  const query = useQuery({
    queryKey: ['bars', day, tag.name, rule],
    queryFn: ({ signal }) => barsOf(rule, tag, day, signal),
    placeholderData: keepPreviousData,
    refetchInterval: (query) => !query.state.error && tags.some((tag) => tag.live) && 10_000,
  })
  const nameOf = ({ value, band }: Bar) => {
    if (!band) return value == null ? t.missing : format.value(value, tag.type)
    const [from, to] = [format.value(band.from), format.value(band.to)]
    if (!isNumeric(tag)) return band.from === undefined ? before(to) : since(from)
    return band.from === undefined ? t.under(to) : band.to === undefined ? t.from(from) : t.range(from, to)
  }
  const narrow = (bar: Bar) =>
    narrowed(ruleNow(), bar.narrowing).then(
      (rule) => change({ rule }),
      (error: Error) => message.error(error.message),
    )
  return (
    <div role="group" aria-label={labelOf(tag)} aria-busy={query.isPlaceholderData}>
      <h3>
        {labelOf(tag)} <LiveMark tag={tag} />
      </h3>
      <Loaded query={query}>
        {({ total, bars }) => {
          if (total === 0 || bars.length === 0) return <p className="muted">{t.nothing}</p>
          const longest = Math.max(...bars.flatMap((bar) => [bar.selected / total, bar.whole / products]))
          return bars.map((bar, i) => {
            const [share, whole] = [bar.selected / total, bar.whole / products]
            const label = t.narrow(nameOf(bar), format.percent(share), format.percent(whole))
            return (
              <button key={i} className="plain share small" title={label} onClick={() => narrow(bar)}>
                <span className="clip">{nameOf(bar)}</span>
                <span className="pair">
                  <i style={{ width: `${(100 * share) / longest}%` }} />
                  <i style={{ width: `${(100 * whole) / longest}%` }} />
                </span>
                <span className="figure muted">{format.percent(share)}</span>
              </button>
            )
          })
        }}
      </Loaded>
    </div>
  )
})
