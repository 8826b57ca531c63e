import { Select } from 'antd'
import { useDays, type Pool } from '../pool'
import { useMemberMessages } from './messages'

interface Props {
  pool: Pool
  label?: string
  /** Empty for the present members. */
  day: string
  /** Whether only days can be chosen. */
  past?: boolean
  onChange: (day: string) => void
}

/** One of the days on which a pool has a snapshot. */
export function DayPicker({ pool, label, day, past, onChange }: Props) {
  const t = useMemberMessages()
  const days = (useDays(pool).data ?? []).map(({ day }) => ({ value: day, label: day }))
  const options = past || !pool.published ? days : [{ value: '', label: t.now }, ...days]
  return (
    <Select
      aria-label={label ?? t.day}
      style={{ width: 128 }}
      virtual={false}
      value={day}
      options={options}
      onChange={onChange}
    />
  )
}
