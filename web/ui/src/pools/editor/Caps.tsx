import { InputNumber } from 'antd'
import type { Schemas } from '../../api/client'
import { useFormat } from '../../kit/format'
import { adding, Remove } from '../../products/Order'
import { ValueList } from '../../rule/ValueList'
import { useCatalogue } from '../../tags/catalogue'
import { TagPicker } from '../../tags/TagPicker'
import { UnfilledGroups } from '../review/Unfilled'
import type { Part } from './edits'
import { useEditorMessages } from './messages'

type Cap = Schemas['SnapshotCap']

const mostCaps = 8
/** A pool saved through the API may have thousands. */
const mostOverridesShown = 200

export function Caps({ fields, set, unfilled }: Part & { unfilled?: Schemas['PoolUnfilled'] }) {
  const t = useEditorMessages().caps
  const caps = fields.caps ?? []
  return (
    <>
      {caps.map((cap, i) => (
        <OneCap
          key={cap.per}
          cap={cap}
          unfilled={unfilled?.caps.find(({ per }) => per === cap.per)}
          onChange={(cap) => set({ caps: cap ? caps.with(i, cap) : caps.toSpliced(i, 1) })}
        />
      ))}
      {caps.length < mostCaps && (
        <div className="row">
          <TagPicker
            button={adding}
            only={(tag) => tag.type !== 'float' && tag.type !== 'time' && !caps.some(({ per }) => per === tag.name)}
            onPick={(tag) => set({ caps: [...caps, { per: tag.name, max: 3 }] })}
          >
            {t.add}
          </TagPicker>
          {caps.length === 0 && <span className="pool-hint">{t.about}</span>}
        </div>
      )}
    </>
  )
}

function OneCap({ cap, unfilled, onChange }: { cap: Cap; unfilled?: Schemas['PoolUnfilledCap']; onChange: (cap?: Cap) => void }) {
  const t = useEditorMessages().caps
  const format = useFormat()
  const catalogue = useCatalogue()
  const [tag, label] = [catalogue.find(cap.per), catalogue.label(cap.per)]
  const overrides = new Map(Object.entries(cap.overrides ?? {}))
  const override = (entries: [string, number][]) =>
    onChange({ ...cap, overrides: entries.length ? Object.fromEntries(entries) : undefined })
  const room = (value: string) => unfilled?.values.find((group) => String(group.value) === value)?.unfilled
  return (
    <div className="editor-box stack" role="group" aria-label={t.of(label)}>
      <div className="row">
        <b className="editor-label clip">{t.per(label)}</b>
        <InputNumber
          aria-label={t.max}
          min={0}
          precision={0}
          value={cap.max}
          onChange={(max) => max !== null && onChange({ ...cap, max })}
        />
        <span className="pool-hint grow">{t.max}</span>
        <Remove label={t.of(label)} onClick={() => onChange()} />
      </div>
      {tag && (
        <div className="row">
          <span className="editor-label muted">{t.except}</span>
          <ValueList
            tag={tag}
            values={[...overrides.keys()].map((text) => ({ kind: 'text', text }))}
            onChange={(values) => override(values.map(({ text }) => [text, overrides.get(text) ?? cap.max]))}
          />
        </div>
      )}
      {[...overrides].slice(0, mostOverridesShown).map(([value, max]) => (
        <div className="row" key={value}>
          <span className="editor-label clip" title={value}>
            {value}
          </span>
          <InputNumber
            aria-label={t.maxOf(value)}
            min={0}
            precision={0}
            value={max}
            onChange={(max) => max !== null && override([...new Map(overrides).set(value, max)])}
          />
          <span className="small warn">{room(value) ? t.unfilled(format.count(room(value) ?? 0)) : ''}</span>
        </div>
      ))}
      {overrides.size > mostOverridesShown && (
        <p className="pool-hint">{t.others(format.count(overrides.size - mostOverridesShown))}</p>
      )}
      {unfilled && <UnfilledGroups cap={unfilled} />}
    </div>
  )
}
