import { CloseOutlined, PlusOutlined, SortDescendingOutlined } from '@ant-design/icons'
import { Button, Segmented, Slider } from 'antd'
import { Panel } from '../kit/Panel'
import { isDated, isNumeric, useCatalogue } from '../tags/catalogue'
import { TagPicker } from '../tags/TagPicker'
import { useSelectMessages } from './messages'
import { scoreChange, scoreName, sortedTag, type Props, type Score } from './state'

const most = 16
const adding = { type: 'link', size: 'small', icon: <PlusOutlined aria-hidden />, className: 'adding' } as const

/** The order of the results: by tags, and by a weighted score. */
export function Sort({ state, change }: Omit<Props, 'rule'>) {
  const t = useSelectMessages().sort
  const catalogue = useCatalogue()
  const { sort } = state
  const label = (entry: string) => (sortedTag(entry) === scoreName ? t.score : catalogue.label(sortedTag(entry)))
  return (
    <Panel
      label={t.button}
      text={sort[0] && t.by(label(sort[0]))}
      width={400}
      button={{ type: 'text', icon: <SortDescendingOutlined aria-hidden /> }}
    >
      {() => (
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
                onChange={(entry) => change({ sort: sort.with(i, entry) })}
              />
              <Remove label={label(entry)} onClick={() => change({ sort: sort.toSpliced(i, 1) })} />
            </div>
          ))}
          {sort.length < most && (
            <TagPicker
              button={adding}
              only={(tag) => tag.type !== 'list' && !sort.map(sortedTag).includes(tag.name)}
              onPick={(tag) => change({ sort: [...sort, tag.type === 'string' ? tag.name : `-${tag.name}`] })}
            >
              {t.add}
            </TagPicker>
          )}
          <Weights state={state} change={change} />
        </>
      )}
    </Panel>
  )
}

function Weights({ state: { score, sort }, change }: Omit<Props, 'rule'>) {
  const t = useSelectMessages().sort
  const catalogue = useCatalogue()
  const parts = score?.parts ?? []
  const set = (next: Partial<Score>, typing = false) => change(scoreChange({ parts, within: score?.within, ...next }), { typing })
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
            min={-1}
            max={1}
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
              ...scoreChange({ ...score, parts: [...parts, { tag: name, weight: 0.5 }] }),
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

function Remove({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <Button
      type="text"
      size="small"
      aria-label={useSelectMessages().sort.remove(label)}
      icon={<CloseOutlined />}
      onClick={onClick}
    />
  )
}
