import { useQuery } from '@tanstack/react-query'
import { api, ask } from '../api/client'
import { Badge } from '../kit/layout'
import { Loaded } from '../kit/states'
import { keyIn } from '../products/keys'
import { MarkBadge, MarkButtons } from '../products/MarkButtons'
import { parse, print } from '../rule/tree'
import { useCatalogue } from '../tags/catalogue'
import { useSelectMessages } from './messages'
import type { Props } from './state'

/** Which of the rule's top-level conditions a product passes. */
export function Why({ rule, product, state, change }: Props & { product: string }) {
  const t = useSelectMessages()
  const { key, day, tags } = useCatalogue()
  const query = useQuery({
    queryKey: ['why', day, rule, product],
    refetchInterval: tags.some((tag) => tag.live) && 3000,
    queryFn: async () => {
      const { tree } = await parse(rule)
      return Promise.all(
        (tree?.kind === 'any' ? [tree] : (tree?.parts ?? [])).map(async (part) => {
          const { text } = await print({ kind: 'all', parts: [keyIn(key, [product]), part] })
          const { count, funnel } = await ask(api.POST('/api/v1/select', { body: { rule: text, limit: 0, funnel: true } }))
          return { condition: funnel?.[1]?.condition, passed: count > 0 }
        }),
      )
    },
  })
  return (
    <section className="why" aria-label={t.why}>
      <div className="row">
        <h3 className="grow">{t.why}</h3>
        <MarkBadge product={product} state={state} />
        <MarkButtons product={product} state={state} change={change} />
      </div>
      <Loaded query={query}>
        {(conditions) =>
          (conditions.length ? conditions : [{ condition: undefined, passed: true }]).map(({ condition, passed }, i) => (
            <div className="row" key={i}>
              <Badge tone={passed ? 'good' : 'bad'}>{passed ? t.passes : t.fails}</Badge>
              {condition && <code>{condition.slice(0, 300)}</code>}
            </div>
          ))
        }
      </Loaded>
    </section>
  )
}
