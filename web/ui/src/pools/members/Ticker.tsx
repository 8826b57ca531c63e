import { useQuery } from '@tanstack/react-query'
import { api, ask, statusOf, type Schemas } from '../../api/client'
import { useAddress } from '../../kit/address'
import { Badge, Card } from '../../kit/layout'
import { about } from '../pool'
import { useTitles } from './items'
import { useMemberMessages } from './messages'

const most = 8

interface Seen {
  after?: string
  moves: Schemas['PoolChange'][]
}

async function next(pool: string, { after, moves }: Seen): Promise<Seen> {
  if (after) {
    const page = await ask(api.GET('/api/v1/pools/{name}/changes', about(pool, { after, limit: 200 }))).catch((error) => {
      if (statusOf(error) !== 410) throw error
    })
    const fresh = (page?.changes ?? []).slice(-most).toReversed()
    moves = [...fresh, ...moves.filter((old) => !fresh.some(({ key }) => key === old.key))].slice(0, most)
    if (page && !page.more) return { after: page.next, moves }
  }
  // At first, or when it is far behind, it starts from the present.
  return { after: (await ask(api.GET('/api/v1/pools/{name}/members', about(pool, { limit: 0 })))).changes_after, moves }
}

/** Who has joined and left while this screen was open, from the change feed. */
export function Ticker({ pool }: { pool: string }) {
  const t = useMemberMessages()
  const [, change] = useAddress()
  const { data, error } = useQuery({
    queryKey: ['pools', 'ticker', pool],
    queryFn: ({ client, queryKey }): Promise<Seen> => next(pool, client.getQueryData<Seen>(queryKey) ?? { moves: [] }),
    refetchInterval: 2000,
    gcTime: 0,
  })
  const moves = data?.moves ?? []
  const titleOf = useTitles(moves.map(({ key }) => key))
  return (
    <Card title={t.ticker}>
      <div className="pool-lines">
        {moves.map(({ key, member }) => (
          <div className="row" key={key}>
            <Badge tone={member ? 'good' : 'bad'}>{member ? t.joined : t.left}</Badge>
            <button className="plain clip grow pool-link" onClick={() => change({ product: key })}>
              {key} <span className="muted">{titleOf(key)}</span>
            </button>
          </div>
        ))}
        {error ? <p className="bad">{error.message}</p> : data && moves.length === 0 && <p className="muted">{t.tickerAbout}</p>}
      </div>
    </Card>
  )
}
