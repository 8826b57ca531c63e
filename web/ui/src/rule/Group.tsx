import { CloseOutlined, PlusOutlined } from '@ant-design/icons'
import { Button, Select } from 'antd'
import { memo, useCallback } from 'react'
import { useCatalogue } from '../tags/catalogue'
import { TagPicker } from '../tags/TagPicker'
import { Condition } from './Condition'
import { conditionOn, fresh, isGroup, treeOf, type Draft } from './draft'
import { useRuleMessages } from './messages'
import { PoolCondition } from './PoolCondition'
import { Remaining } from './Remaining'

/** Replaces the part with this id by what `change` makes of it, or removes it. */
export type Edit = (id: string, change: (draft: Draft) => Draft | undefined) => void

export const Group = memo(function GroupOf({ draft, edit, root }: { draft: Draft; edit: Edit; root?: boolean }) {
  const t = useRuleMessages()
  const { id } = draft
  const editPart: Edit = useCallback(
    (partId, change) =>
      edit(id, (group) => ({
        ...group,
        parts: group.parts.flatMap((part) => (part.id === partId ? (change(part) ?? []) : part)),
      })),
    [edit, id],
  )
  const counted = root && draft.kind === 'all' ? draft.parts.filter(treeOf) : []
  return (
    <div className={root ? 'rule-group' : 'rule-group nested'} role="group" aria-label={t.group}>
      <Join id={id} join={`${draft.not ? 'not ' : ''}${draft.kind}`} edit={edit} root={root} />
      {draft.parts.map((part, i) => (
        <div className="rule-part" key={part.id}>
          <span className="rule-word muted">{i === 0 ? t.where : draft.kind === 'all' ? t.and : t.or}</span>
          {isGroup(part) ? (
            <Group draft={part} edit={editPart} />
          ) : part.kind === 'pool' ? (
            <PoolCondition draft={part} edit={editPart} />
          ) : (
            <Condition draft={part} edit={editPart} />
          )}
          <Remove id={part.id} label={isGroup(part) ? t.removeGroup : t.remove} edit={editPart} />
          {root && <Remaining step={counted.includes(part) ? counted.indexOf(part) : undefined} />}
        </div>
      ))}
      {root && draft.parts.length === 0 && <p className="muted">{t.everything}</p>}
      <Additions id={id} kind={draft.kind} edit={edit} />
    </div>
  )
})

const Join = memo(function Join({ id, join, edit, root }: { id: string; join: string; edit: Edit; root?: boolean }) {
  const t = useRuleMessages()
  return (
    <Select
      className="rule-join"
      variant="borderless"
      size="small"
      aria-label={t.join}
      popupMatchSelectWidth={false}
      virtual={false}
      value={join}
      options={Object.entries(t.joins)
        .slice(0, root ? 2 : undefined)
        .map(([value, label]) => ({ value, label }))}
      onChange={(join) =>
        edit(id, (group) => ({ ...group, not: join.startsWith('not '), kind: join.endsWith('all') ? 'all' : 'any' }))
      }
    />
  )
})

const Remove = memo(function Remove({ id, label, edit }: { id: string; label: string; edit: Edit }) {
  return (
    <Button
      type="text"
      className="rule-remove"
      aria-label={label}
      title={label}
      icon={<CloseOutlined />}
      onClick={() => edit(id, () => undefined)}
    />
  )
})

const Additions = memo(function Additions({ id, kind, edit }: { id: string; kind: Draft['kind']; edit: Edit }) {
  const t = useRuleMessages()
  const { title } = useCatalogue()
  const add = (part: Draft) => edit(id, (group) => ({ ...group, parts: [...group.parts, part] }))
  const icon = <PlusOutlined aria-hidden />
  return (
    <div className="row">
      <TagPicker
        button={{ icon, color: 'primary', variant: 'filled' }}
        onPick={(tag) => add(conditionOn(tag, tag.name === title))}
      >
        {t.addCondition}
      </TagPicker>
      <Button type="text" icon={icon} onClick={() => add(fresh({ kind: kind === 'all' ? 'any' : 'all' }))}>
        {t.addGroup}
      </Button>
      <Button type="text" icon={icon} onClick={() => add(fresh({ kind: 'pool' }))}>
        {t.addPool}
      </Button>
    </div>
  )
})
