import { Checkbox, Input } from 'antd'
import dayjs from 'dayjs'
import { Card } from '../../kit/layout'
import { useReviewMessages } from '../review/messages'
import type { Part } from './edits'
import { useEditorMessages } from './messages'

/** A moment, shown and typed in the browser's time zone. */
export function MomentField({ label, value, onChange }: { label: string; value?: string; onChange: (value?: string) => void }) {
  return (
    <label className="field">
      {label}
      <Input
        type="datetime-local"
        max="9999-12-31T23:59"
        value={value ? dayjs(value).format('YYYY-MM-DDTHH:mm').padStart(16, '0') : ''}
        onChange={({ target }) => onChange(target.value ? new Date(target.value).toISOString().replace('.000', '') : undefined)}
      />
    </label>
  )
}

export function Schedule({ fields, set }: Part) {
  const t = useEditorMessages().schedule
  const labels = useReviewMessages().fields
  return (
    <Card title={t.title}>
      <div className="stack">
        <p className="pool-hint">{t.about(Intl.DateTimeFormat().resolvedOptions().timeZone)}</p>
        <div className="pool-halves">
          <MomentField label={labels.starts} value={fields.starts} onChange={(starts) => set({ starts })} />
          <MomentField label={labels.ends} value={fields.ends} onChange={(ends) => set({ ends })} />
        </div>
        <Checkbox checked={fields.frozen} onChange={(event) => set({ frozen: event.target.checked })}>
          {t.freeze} <span className="pool-hint">{t.freezeAbout}</span>
        </Checkbox>
      </div>
    </Card>
  )
}
