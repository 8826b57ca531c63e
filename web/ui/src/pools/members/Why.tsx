import { useQuery } from '@tanstack/react-query'
import { api, ask, type Schemas } from '../../api/client'
import { useAddress } from '../../kit/address'
import { useFormat } from '../../kit/format'
import { Badge } from '../../kit/layout'
import { Loaded } from '../../kit/states'
import { testedTags } from '../../products/columns'
import { ProductDrawer } from '../../products/ProductDrawer'
import { useCatalogue } from '../../tags/catalogue'
import { Notice } from '../Notice'
import { about, type Pool } from '../pool'
import { useReviewMessages } from '../review/messages'
import { Meter } from '../figures'
import { DayPicker } from './DayPicker'
import { useMemberMessages } from './messages'
import { useReasons } from './reasons'

/** The product that the address names, with why this pool has it or not, now or on the day `on`. */
export function WhyDrawer({ pool }: { pool: Pool }) {
  const [address, change] = useAddress()
  const [product, day] = [address.get('product'), address.get('on') ?? '']
  return (
    <ProductDrawer product={product} onClose={() => change({ product: undefined, on: undefined })}>
      {product && (pool.published || day) && <Why pool={pool} product={product} day={day} onDay={(on) => change({ on })} />}
    </ProductDrawer>
  )
}

function Why({ pool, product, day, onDay }: { pool: Pool; product: string; day: string; onDay: (day: string) => void }) {
  const t = useMemberMessages().why
  const { fields, versionOf } = useReviewMessages()
  const format = useFormat()
  const reasons = useReasons()
  const query = useQuery({
    queryKey: ['pools', 'why', pool.name, product, day],
    queryFn: () => ask(api.GET('/api/v1/pools/{name}/explain', about(pool.name, { key: product, day: day || undefined }))),
    staleTime: 0,
    refetchInterval: (query) => !day && !query.state.error && 3000,
  })
  return (
    <section className="stack" aria-label={t.title}>
      <div className="row">
        <h3 className="grow">{t.title}</h3>
        <span className="muted small">{query.data && versionOf(query.data.version)}</span>
        <DayPicker pool={pool} day={day} onChange={onDay} />
      </div>
      <Loaded query={query}>
        {(why) => (
          <>
            <Notice tone={why.member ? 'good' : 'warn'}>
              <b>{why.member ? t.member(pool.name, format.count(why.rank ?? 0)) : t.absent(pool.name)}</b>
              <p>{reasons.standing(why)}</p>
              {why.moved && <p className="muted">{t.moved}</p>}
              {why.not_kept && <p className="muted">{t.notKept}</p>}
            </Notice>
            <Checks title={fields.require} checks={why.requires ?? []} />
            <Checks title={fields.rule} checks={why.conditions} />
            {why.score && <Shares scored={why.score} />}
            {why.proposal && (
              <p>
                <span className="muted">{t.proposedBy(why.proposal.merchant)}</span> {reasons.value(why.proposal.fields)}
              </p>
            )}
          </>
        )}
      </Loaded>
    </section>
  )
}

function Checks({ title, checks }: { title: string; checks: Schemas['SnapshotCondition'][] }) {
  const t = useMemberMessages().why
  if (checks.length === 0) return null
  return (
    <div className="pool-lines">
      <p className="muted small">{title}</p>
      {checks.map((check, i) => (
        <div className="pool-check" key={i}>
          <Badge tone={check.passed ? 'good' : 'bad'}>{check.passed ? t.passes : t.fails}</Badge>
          <code>{check.condition.slice(0, 300)}</code>
          <CheckedValue check={check} />
        </div>
      ))}
    </div>
  )
}

/** A condition that names no tag, such as `in pool`, has no value, which is not a missing one. */
function CheckedValue({ check: { condition, value } }: { check: Schemas['SnapshotCondition'] }) {
  const reasons = useReasons()
  const tested = useQuery({ queryKey: ['tested', condition], queryFn: () => testedTags(condition), enabled: value == null })
  return <span className="figure">{(value != null || !!tested.data?.length) && reasons.value(value)}</span>
}

function Shares({ scored }: { scored: Schemas['Scored'] }) {
  const t = useMemberMessages().why
  const format = useFormat()
  const { label } = useCatalogue()
  const { value } = useReasons()
  const shares = scored.shares ?? []
  const whole = shares.reduce((sum, { weight }) => sum + Math.abs(weight), 0) || 1
  return (
    <div className="pool-lines">
      <p className="row">
        <span className="muted small grow">{useReviewMessages().fields.score}</span>
        <b className="figure">{scored.score.toFixed(3)}</b>
      </p>
      {shares.map((part) => (
        <div key={part.tag}>
          <div className="row">
            <span className="clip grow">{label(part.tag)}</span>
            <Meter share={part.share / whole} />
            <span className="figure">{(part.share < 0 ? '−' : '+') + Math.abs(part.share).toFixed(3)}</span>
          </div>
          <p className="muted small">{t.share(value(part.value), format.percent(part.rank), format.count(part.weight))}</p>
        </div>
      ))}
    </div>
  )
}
