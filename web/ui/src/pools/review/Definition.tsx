import { Link } from 'react-router'
import { useCan } from '../../app/session'
import { Card } from '../../kit/layout'
import { fieldNames, isUnset, type Fields } from '../editor/edits'
import { useEditorMessages } from '../editor/messages'
import { usePoolMessages } from '../messages'
import type { Pool } from '../pool'
import { FieldValue } from './FieldValue'
import { useReviewMessages } from './messages'

/** The latest version, for someone who may not edit it. */
export function Definition({ pool }: { pool: Pool }) {
  const t = useReviewMessages()
  const { onlyTeam } = usePoolMessages()
  const outsider = useCan('pools:edit') && pool.team
  return (
    <Card
      title={useEditorMessages().current(pool.version, pool.author)}
      actions={
        <>
          {outsider && <span className="muted">{onlyTeam(outsider)} ·</span>}
          <Link to={`/?${new URLSearchParams({ rule: pool.rule ?? '' })}`}>{t.toSelect}</Link>
        </>
      }
    >
      <Facts fields={pool} />
    </Card>
  )
}

/** The fields that a version sets. */
export function Facts({ fields }: { fields: Fields }) {
  const t = useReviewMessages()
  return (
    <dl className="pool-facts">
      {fieldNames
        .filter((field) => field === 'rule' || !isUnset(fields[field]))
        .map((field) => (
          <div key={field}>
            <dt>{t.fields[field]}</dt>
            <dd>
              <FieldValue field={field} value={fields[field]} />
            </dd>
          </div>
        ))}
    </dl>
  )
}
