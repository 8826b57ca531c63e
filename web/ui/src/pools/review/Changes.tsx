import { useQuery } from '@tanstack/react-query'
import { api, ask } from '../../api/client'
import { Loaded } from '../../kit/states'
import type { Field } from '../editor/edits'
import { about } from '../pool'
import { FieldValue } from './FieldValue'
import { useReviewMessages } from './messages'

/** How two versions differ. */
export function Changes({ pool, from, to }: { pool: string; from: number; to: number }) {
  const t = useReviewMessages()
  const query = useQuery({
    queryKey: ['pools', 'compare', pool, from, to],
    queryFn: async () => (await ask(api.GET('/api/v1/pools/{name}/compare', about(pool, { from, to })))).changes ?? [],
  })
  const side = (field: string, value: unknown, added: boolean) => (
    <div className="pool-change">
      <b className={added ? 'good' : 'bad'} role="img" aria-label={added ? t.after : t.before}>
        {added ? '+' : '−'}
      </b>
      <FieldValue field={field as Field} value={value} />
    </div>
  )
  return (
    <Loaded query={query}>
      {(changes) =>
        changes.length === 0 ? (
          <p className="muted">{t.alike}</p>
        ) : (
          <dl className="pool-facts">
            {changes.map(({ field, from, to, added, removed }) => (
              <div key={field}>
                <dt>{t.fields[field as Field]}</dt>
                {field === 'include' || field === 'exclude' ? (
                  <dd>
                    {removed && side(field, removed, false)}
                    {added && side(field, added, true)}
                    {!added && !removed && t.keysReordered}
                  </dd>
                ) : (
                  <dd>
                    {side(field, from, false)}
                    {side(field, to, true)}
                  </dd>
                )}
              </div>
            ))}
          </dl>
        )
      }
    </Loaded>
  )
}
