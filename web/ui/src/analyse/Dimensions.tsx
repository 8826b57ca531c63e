import { CloseOutlined, PlusOutlined } from '@ant-design/icons'
import { Button, Select } from 'antd'
import { TagPicker } from '../tags/TagPicker'
import { useAnalyseMessages } from './messages'
import type { Props } from './state'

/** The top are counted over all dimensions together, so a second one makes room for its combinations. */
const mostTop = 100
const tops = [3, 5, 10, 20, 50, mostTop]
const mostDimensions = 15 // and time

export function Dimensions({ state, subject, change }: Props) {
  const t = useAnalyseMessages().dimensions
  const { by, top } = state
  const list = { tags: subject.fields, only: (field: { name: string }) => !by.includes(field.name) }
  return (
    <div className="stack" role="group" aria-label={t.title}>
      <div className="row">
        <h2 className="grow">{t.title}</h2>
        {by.length < mostDimensions && (
          <TagPicker
            {...list}
            button={{ type: 'link', size: 'small', icon: <PlusOutlined aria-hidden /> }}
            onPick={({ name }) => change({ by: [...by, name], top: by.length && top && !state.grain ? mostTop : top })}
          >
            {t.add}
          </TagPicker>
        )}
      </div>
      {by.map((name, i) => (
        <div key={i} className="row">
          <div className="grow">
            <TagPicker {...list} value={name} button={{ block: true }} onPick={({ name }) => change({ by: by.with(i, name) })} />
          </div>
          <Button
            type="text"
            size="small"
            aria-label={t.remove(subject.label(name))}
            icon={<CloseOutlined />}
            onClick={() => change({ by: by.toSpliced(i, 1) })}
          />
        </div>
      ))}
      {by.length > 0 && (
        <Select
          aria-label={t.keep}
          virtual={false}
          value={top}
          options={[...new Set([...tops, top, 0])].map((value) => ({ value, label: value ? t.top(value) : t.all }))}
          onChange={(top) => change({ top })}
        />
      )}
    </div>
  )
}
