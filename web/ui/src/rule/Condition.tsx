import { useQuery } from '@tanstack/react-query'
import { Select } from 'antd'
import { memo, useEffect, useRef } from 'react'
import { api, ask } from '../api/client'
import { useFormat } from '../kit/format'
import { isDated, useCatalogue, type Tag } from '../tags/catalogue'
import { TagPicker } from '../tags/TagPicker'
import { conditionOn, operatorsFor, treeOf, withOperator, type Draft } from './draft'
import type { Edit } from './Group'
import { useRuleMessages } from './messages'
import { ValueInputs } from './ValueInputs'

export const Condition = memo(function Condition({ draft, edit }: { draft: Draft; edit: Edit }) {
  const t = useRuleMessages()
  const catalogue = useCatalogue()
  const tag = catalogue.find(draft.tag)
  const { id } = draft
  const inputs = useRef<HTMLDivElement>(null)
  // For text, one value is the shortest list.
  const shown = tag?.type === 'string' && draft.op === '=' ? { ...draft, op: 'in' } : draft

  useEffect(() => {
    if (id.startsWith('new')) inputs.current?.querySelector('input')?.focus()
  }, [id])

  return (
    <div className="condition" role="group" aria-label={catalogue.label(draft.tag)}>
      <Subject id={id} name={draft.tag} operator={`${draft.not ? 'not ' : ''}${shown.op}`} edit={edit} />
      <div className="row condition-values" ref={inputs}>
        <ValueInputs draft={shown} tag={tag} onChange={(change) => edit(id, () => ({ ...shown, ...change }))} />
      </div>
      <p className="condition-note small muted">
        {treeOf(draft) ? tag && draft.op !== 'is missing' && <Lacking tag={tag} kept={draft.not} /> : t.unfinished}
      </p>
    </div>
  )
})

/** The tag and the operator, which stay as they are while a value is typed. */
const Subject = memo(function Subject({ id, name, operator, edit }: { id: string; name: string; operator: string; edit: Edit }) {
  const t = useRuleMessages()
  const catalogue = useCatalogue()
  const tag = catalogue.find(name)
  const labels: Record<string, string> = { ...t.operators, ...(isDated(tag) && t.dated) }
  return (
    <>
      <TagPicker
        value={name}
        button={{ danger: !tag }}
        onPick={(next) => next !== tag && edit(id, () => conditionOn(next, next.name === catalogue.title))}
      />
      <Select
        aria-label={t.operator}
        popupMatchSelectWidth={false}
        virtual={false}
        listHeight={400}
        value={`:${operator}`}
        options={[...new Set([...operatorsFor(tag), operator])].map((op) => ({
          value: `:${op}`, // the operator of a flag is empty, which a Select takes for none
          label: labels[op] ?? t.negated(labels[op.replace(/^not /, '')] ?? op),
        }))}
        onChange={(op) => edit(id, (draft) => withOperator(draft, op.slice(1), tag))}
      />
    </>
  )
})

function Lacking({ tag, kept }: { tag: Tag; kept: boolean }) {
  const t = useRuleMessages()
  const format = useFormat()
  const now = useQuery({
    queryKey: ['lacking', tag.name],
    enabled: tag.live,
    refetchInterval: 5000,
    queryFn: async () => {
      const measures = [
        { name: '_all', fn: 'count' },
        { name: '_filled', fn: 'count', of: tag.name },
      ]
      const { total } = await ask(api.POST('/api/v1/query', { body: { measures, limit: 0 } }))
      return Number(total._all) - Number(total._filled)
    },
  })
  const missing = now.data ?? tag.missing
  return (
    missing > 0 && (
      <span
        className={kept ? 'warn' : undefined}
      >{`${t.lacking(format.count(missing))} · ${kept ? t.lackingKept : t.lackingLeft}`}</span>
    )
  )
}
