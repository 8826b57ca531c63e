import { Segmented } from 'antd'
import { useAddress } from '../../kit/address'
import { useCatalogue } from '../../tags/catalogue'
import { usePoolMessages } from '../messages'
import { daysBefore } from '../pool'

const lengths = [7, 30, 90, 366]

/** The last so many days, as the address has them. */
export function usePeriod() {
  const [address] = useAddress()
  const { day: to } = useCatalogue()
  const days = lengths.find((days) => String(days) === address.get('days')) ?? 30
  return { days, range: { from: daysBefore(to, days - 1), to } }
}

export function Period() {
  const t = usePoolMessages()
  const [, change] = useAddress()
  return (
    <Segmented
      aria-label={t.range}
      value={usePeriod().days}
      options={lengths.map((value) => ({ value, label: t.days(value) }))}
      onChange={(days) => change({ days: String(days) })}
    />
  )
}
