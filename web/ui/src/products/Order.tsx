import { CloseOutlined, PlusOutlined } from '@ant-design/icons'
import { Button, Segmented, Slider } from 'antd'
import { isDated, isNumeric, useCatalogue } from '../tags/catalogue'
import { TagPicker } from '../tags/TagPicker'
import { scoreName, sortedTag, type Ordering, type Score } from './columns'
import { useProductMessages } from './messages'
import './products.css'

const most = 16
export const adding = { type: 'link', size: 'small', icon: <PlusOutlined aria-hidden />, className: 'adding' } as const

interface Props {
  state: Ordering
  /** `sliding` says that more changes are about to follow. */
  change: (next: Ordering, sliding?: boolean) => void
}

/** An order of products: by tags, and by a weighted score. */
export function Order({ state, change }: Props) {
  const t = useProductMessages().sort
  const catalogue = useCatalogue()
  const { sort, score } = state
  const label = (entry: string) => (sortedTag(entry) === scoreName ? t.score : catalogue.label(sortedTag(entry)))
  return (
    <>
      <h3>{t.order}</h3>
      {sort.length === 0 && <p className="muted">{t.none}</p>}
      {sort.map((entry, i) => (
        <div className="row" key={sortedTag(entry)}>
          <span className="clip grow">{label(entry)}</span>
          <Segmented
            size="small"
            aria-label={label(entry)}
            value={entry}
            options={[
              { value: `-${sortedTag(entry)}`, label: t.descending },
              { value: sortedTag(entry), label: t.ascending },
            ]}
            onChange={(entry) => change({ score, sort: sort.with(i, entry) })}
          />
          <Remove label={label(entry)} onClick={() => change({ score, sort: sort.toSpliced(i, 1) })} />
        </div>
      ))}
      {sort.length < most && (
        <TagPicker
          button={adding}
          only={(tag) => tag.type !== 'list' && !sort.map(sortedTag).includes(tag.name)}
          onPick={(tag) => change({ score, sort: [...sort, tag.type === 'string' ? tag.name : `-${tag.name}`] })}
        >
          {t.add}
        </TagPicker>
      )}
      <Weights state={state} change={change} />
    </>
  )
}

function Weights({ state: { score, sort }, change }: Props) {
  const t = useProductMessages().sort
  const catalogue = useCatalogue()
  const parts = score?.parts ?? []
  // A pool saved through the API may have larger weights.
  const reach = Math.max(1, ...parts.map(({ weight = 1 }) => Math.abs(weight)))
  const set = (next: Partial<Score>, typing = false) =>
    change(
      next.parts?.length === 0
        ? { sort: sort.filter((entry) => sortedTag(entry) !== scoreName) }
        : { sort, score: { parts, ...score, ...next } },
      typing,
    )
  return (
    <section className="stack weights">
      <div>
        <h3>{t.score}</h3>
        <p className="muted small">{t.about}</p>
      </div>
      {parts.map(({ tag, weight = 1 }, i) => (
        <div className="row" key={tag}>
          <span className="clip grow">{catalogue.label(tag)}</span>
          <Slider
            min={-reach}
            max={reach}
            step={0.05}
            value={weight}
            included={false}
            tooltip={{ open: false }}
            ariaLabelForHandle={t.weight(catalogue.label(tag))}
            onChange={(weight) => set({ parts: parts.with(i, { tag, weight }) }, true)}
          />
          <span className="figure weight">{weight.toFixed(2)}</span>
          <Remove label={catalogue.label(tag)} onClick={() => set({ parts: parts.toSpliced(i, 1) })} />
        </div>
      ))}
      {parts.length < most && (
        <TagPicker
          button={adding}
          only={(tag) => (isNumeric(tag) || isDated(tag) || tag.type === 'bool') && !parts.some((part) => part.tag === tag.name)}
          onPick={({ name }) =>
            change({
              score: { ...score, parts: [...parts, { tag: name, weight: 0.5 }] },
              sort: sort.map(sortedTag).includes(scoreName) ? sort : [`-${scoreName}`, ...sort],
            })
          }
        >
          {t.weigh}
        </TagPicker>
      )}
      {score && (
        <div className="row">
          <span className="grow">{t.within}</span>
          <TagPicker button={{ size: 'small' }} only={(tag) => tag.type === 'string'} onPick={(tag) => set({ within: tag.name })}>
            {score.within ? catalogue.label(score.within) : t.everywhere}
          </TagPicker>
          {score.within && <Remove label={t.within} onClick={() => set({ within: undefined })} />}
        </div>
      )}
    </section>
  )
}

export function Remove({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <Button
      type="text"
      size="small"
      aria-label={useProductMessages().sort.remove(label)}
      icon={<CloseOutlined />}
      onClick={onClick}
    />
  )
}
