import type { ReactNode } from 'react'
import { useFormat } from '../kit/format'
import type { useCount } from '../products/count'
import { useCatalogue } from '../tags/catalogue'
import { useSelectMessages } from './messages'

export function Count({ query, faulty, children }: { query: ReturnType<typeof useCount>; faulty: boolean; children: ReactNode }) {
  const t = useSelectMessages()
  const format = useFormat()
  const { products } = useCatalogue()
  const answer = query.error ? undefined : query.data
  const facts = answer && [
    t.share(format.percent(answer.count / Math.max(1, products)), format.count(products)),
    answer.parents !== undefined && t.parents(format.count(answer.parents)),
  ]
  return (
    <div className="count" data-stale={faulty} data-waiting={query.isPlaceholderData}>
      <p role="status" aria-label={t.matching}>
        <b className="figure">{answer ? format.count(answer.count) : '—'}</b> {t.products(answer?.count === 1)}
      </p>
      <div className="row">
        <p className="muted small grow">
          {faulty ? answer && t.lastValid : (query.error?.message ?? (facts && facts.filter(Boolean).join(' · ')))}
        </p>
        {!faulty && children}
      </div>
    </div>
  )
}
