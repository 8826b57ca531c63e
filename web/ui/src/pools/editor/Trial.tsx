import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { useMemo } from 'react'
import { api, ask } from '../../api/client'
import { useFormat } from '../../kit/format'
import { Card } from '../../kit/layout'
import { useSettled } from '../../kit/settled'
import { Empty, Loading } from '../../kit/states'
import type { Marks } from '../../products/keys'
import { MarkBadge, MarkButtons } from '../../products/MarkButtons'
import { Picture } from '../../products/Picture'
import { useRowKeys } from '../../products/rows'
import { useCatalogue } from '../../tags/catalogue'
import { titleOf, useItems } from '../members/items'
import { Figure, Turnover } from '../figures'
import { Notice } from '../Notice'
import { about, type Pool } from '../pool'
import { useReviewMessages } from '../review/messages'
import type { Fields, Part } from './edits'
import { marksOf } from './Keys'
import { useEditorMessages } from './messages'

const shown = 50

/** What publishing the fields on screen would do, asked for when the editing pauses. */
export function useTrial({ name, published }: Pool, fields: Fields) {
  const { day } = useCatalogue()
  const settled = useSettled(fields, 250)
  const body = useMemo(() => {
    // A row that is still being filled in is no fault yet.
    const proposals = settled.proposals && {
      ...settled.proposals,
      fields: settled.proposals.fields?.filter((field) => field.name),
      conditions: settled.proposals.conditions?.filter((condition) => condition.name && condition.rule),
    }
    return { ...settled, proposals, description: undefined, team: undefined }
  }, [settled])
  return useQuery({
    queryKey: ['pools', 'trial', name, day, published?.at, body],
    queryFn: ({ signal }) => ask(api.POST('/api/v1/pools/{name}/preview', { ...about(name, { limit: shown }), body, signal })),
    placeholderData: keepPreviousData,
    gcTime: 10_000,
  })
}

export function TrialPanel({ fields, set, query }: Part & { query: ReturnType<typeof useTrial> }) {
  const t = useEditorMessages().trial
  const words = useReviewMessages()
  const format = useFormat()
  const catalogue = useCatalogue()
  const { data: trial, error } = query
  const items = useItems(trial?.first ?? [])
  const rowKeys = useRowKeys<HTMLOListElement>()
  const effect = trial?.at_start ?? trial
  const marks = { state: marksOf(fields), change: ({ pin, block }: Marks) => set({ include: pin, exclude: block }) }
  return (
    <div className="editor-trial" aria-busy={query.isPlaceholderData}>
      <Card title={t.title}>
        {error && <Notice tone="bad">{error.message}</Notice>}
        {!error && !trial && <Loading />}
        {trial && effect && (
          <div className="stack">
            <div className="pool-figures">
              <Figure label={trial.at_start ? words.atStart : words.members}>{format.count(effect.count)}</Figure>
              <Figure label={t.against}>
                <Turnover joined={effect.join} left={effect.leave} />
              </Figure>
            </div>
            <p className="pool-hint">
              {words.matched(format.count(trial.matched))}{' '}
              {!!trial.unfilled?.limit && words.underLimit(format.count(trial.unfilled.limit))}
            </p>
            {trial.warning && <Notice tone="warn">{words.shrinks}</Notice>}
            {trial.first.length === 0 ? (
              <Empty title={t.none}>
                {!trial.active && !trial.at_start ? words.ended : fields.proposals ? t.noProposals : t.noneAbout}
              </Empty>
            ) : (
              <ol className="editor-first" aria-label={t.first} {...rowKeys}>
                {items.map((item, i) => (
                  <li className="row" key={item.key}>
                    <span className="muted small figure">{i + 1}</span>
                    <Picture item={item} size={30} />
                    <div className="grow">
                      <p className="clip">{titleOf(catalogue, item) ?? item.key}</p>
                      <p className="muted small clip">
                        <MarkBadge product={item.key} state={marks.state} /> {item.key}
                      </p>
                    </div>
                    <span>
                      <MarkButtons product={item.key} {...marks} />
                    </span>
                  </li>
                ))}
              </ol>
            )}
          </div>
        )}
      </Card>
    </div>
  )
}
