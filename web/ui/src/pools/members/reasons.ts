import type { Schemas } from '../../api/client'
import { useFormat } from '../../kit/format'
import { useCatalogue } from '../../tags/catalogue'
import { useMemberMessages } from './messages'

type Reason = Pick<Schemas['SnapshotMove'], 'cause' | 'member' | 'cap'>

/** Puts the server's causes and values in the user's language. */
export function useReasons() {
  const t = useMemberMessages()
  const format = useFormat()
  const { label } = useCatalogue()
  const value = (of: unknown): string => {
    if (of == null) return t.missing
    if (typeof of === 'number') return format.count(of)
    if (typeof of !== 'object' || Array.isArray(of)) return format.value(of)
    return Object.entries(of)
      .map(([tag, its]) => `${label(tag)}: ${value(its)}`)
      .join(', ')
  }
  const out = ({ cause, cap }: Reason) =>
    cause === 'cap' && cap?.max !== undefined ? t.fullCap(label(cap.per), value(cap.value), format.count(cap.max)) : t.out[cause]
  return {
    value,
    /** Why a product is in or out. */
    standing: (reason: Reason) => (reason.member ? (t.in[reason.cause as keyof typeof t.in] ?? t.in.rule) : out(reason)),
    /** Why it joined or left. A joiner's cause is what had kept it out. */
    move: (reason: Reason) => (reason.member ? t.came[reason.cause] : out(reason)),
  }
}
