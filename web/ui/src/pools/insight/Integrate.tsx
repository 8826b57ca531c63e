import { useQuery } from '@tanstack/react-query'
import { Typography } from 'antd'
import { api, ask } from '../../api/client'
import { Card } from '../../kit/layout'
import { Notice } from '../Notice'
import { about, type Pool } from '../pool'
import { commandsFor } from './curl'
import { useInsightMessages } from './messages'

export function Integrate({ pool }: { pool: Pool }) {
  const t = useInsightMessages().integrate
  const { data } = useQuery({
    queryKey: ['pools', 'sample', pool.name],
    enabled: Boolean(pool.published),
    queryFn: () => ask(api.GET('/api/v1/pools/{name}/members', about(pool.name, { limit: 2 }))),
  })
  const commands = commandsFor(location.origin, pool.name, data?.keys?.length ? data.keys : ['KEY'])
  return (
    <>
      {!pool.published && <Notice tone="warn">{t.unpublished}</Notice>}
      <Card title={t.title} actions={<a href="/api/openapi.json">{t.openapi}</a>}>
        <div className="stack">
          {(Object.keys(commands) as (keyof typeof commands)[]).map((name) => (
            <section key={name} className="pool-master" aria-label={t.steps[name].title}>
              <div>
                <h3>{t.steps[name].title}</h3>
                <p className="muted">{t.steps[name].about}</p>
              </div>
              <div className="row">
                <pre className="grow">{commands[name]}</pre>
                <Typography.Text copyable={{ text: commands[name] }} />
              </div>
            </section>
          ))}
        </div>
      </Card>
    </>
  )
}
