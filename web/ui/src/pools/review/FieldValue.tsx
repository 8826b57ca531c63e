import type { ReactNode } from 'react'
import { useFormat } from '../../kit/format'
import { scoreName, sortedTag } from '../../products/columns'
import { useProductMessages } from '../../products/messages'
import { useProposalMessages } from '../../proposals/messages'
import { useCatalogue } from '../../tags/catalogue'
import { isUnset, type Field, type Fields } from '../editor/edits'
import { useEditorMessages } from '../editor/messages'
import { some } from '../Notice'
import { useReviewMessages } from './messages'

type Writers = { [Name in Field]: (value: NonNullable<Fields[Name]>) => ReactNode }

/** One field of a definition, in words. */
export function FieldValue({ field, value }: { field: Field; value: unknown }) {
  const t = useReviewMessages()
  const { sort: order } = useProductMessages()
  const terms = useEditorMessages().call
  const { types } = useProposalMessages()
  const format = useFormat()
  const { label } = useCatalogue()
  if (isUnset(value))
    return <span className="muted">{field === 'rule' ? t.everything : field === 'frozen' ? format.value(false) : t.unset}</span>
  const lines = (lines: ReactNode[]) => lines.map((line, i) => line && <p key={i}>{line}</p>)
  const keys = (keys: string[]) => (keys.length > 30 ? `${some(keys, 30)} (${format.count(keys.length)})` : keys.join(', '))
  const writers: Writers = {
    description: String,
    team: String,
    rule: (rule) => <code>{rule}</code>,
    require: (rule) => <code>{rule}</code>,
    score: ({ parts, within }) =>
      lines([
        parts
          ?.map(({ tag, weight = 1 }, i) => `${weight < 0 ? '− ' : i ? '+ ' : ''}${Math.abs(weight)} × ${label(tag)}`)
          .join(' '),
        within && `${order.within}: ${label(within)}`,
      ]),
    sort: (sort) =>
      lines(
        sort.map(
          (entry) =>
            `${sortedTag(entry) === scoreName ? order.score : label(sortedTag(entry))} · ${entry.startsWith('-') ? order.descending : order.ascending}`,
        ),
      ),
    limit: format.count,
    caps: (caps) =>
      lines(
        caps.map(({ per, max, overrides }) => {
          const own = Object.entries(overrides ?? {}).map(([value, max]) => `${value}: ${max}`)
          return t.cap(format.count(max), label(per)) + (own.length ? ` (${some(own, 50)})` : '')
        }),
      ),
    include: keys,
    exclude: keys,
    starts: format.moment,
    ends: format.moment,
    frozen: format.value,
    proposals: (call) =>
      lines([
        `${terms.deadline}: ${format.moment(call.deadline)}`,
        `${terms.merchants}: ${call.merchants?.length ? some(call.merchants, 50) : terms.everyone}`,
        call.owner && `${terms.owner}: ${label(call.owner)}`,
        call.max_keys ? `${terms.max_keys}: ${format.count(call.max_keys)}` : '',
        call.max_tries ? `${terms.max_tries}: ${format.count(call.max_tries)}` : '',
        ...(call.fields ?? []).map((field) =>
          [field.name, types[field.type], field.required && terms.required, field.description].filter(Boolean).join(' · '),
        ),
        ...(call.conditions ?? []).map(({ name, rule }) => (
          <>
            {name}: <code>{rule}</code>
          </>
        )),
      ]),
  }
  return <div>{writers[field](value as never)}</div>
}
