import { CheckOutlined } from '@ant-design/icons'
import { useQuery } from '@tanstack/react-query'
import { Button } from 'antd'
import { api, ask, statusOf } from '../api/client'
import { useFormat } from '../kit/format'
import { Card, Page } from '../kit/layout'
import { Empty, Loaded } from '../kit/states'
import { useOperateMessages } from './messages'
import { Facts } from './pieces'
import { Rollups } from './Rollups'
import { useUnits } from './units'

export function Advisor() {
  const [{ advisor: t, parts }, format, units] = [useOperateMessages(), useFormat(), useUnits()]
  const query = useQuery({ queryKey: ['advice'], queryFn: () => ask(api.GET('/api/v1/advice')), staleTime: 60_000 })
  const again = (
    <Button loading={query.isRefetching} onClick={() => query.refetch()}>
      {t.again}
    </Button>
  )
  return (
    <Page title={parts.advisor} about={t.about} actions={again}>
      {statusOf(query.error) === 409 ? (
        <Card>
          <Empty title={t.cannot}>{query.error?.message}</Empty>
        </Card>
      ) : (
        <Loaded query={query}>
          {({ queries, seconds, suggestions }) =>
            suggestions?.length ? (
              suggestions.map(({ kind, source, names, config, evidence }, i) => (
                <Card key={i} title={[t.kinds[kind], source, names?.join(', ')].filter(Boolean).join(' · ')}>
                  <div className="stack">
                    <p>{t.reasons[kind]}</p>
                    <Facts
                      of={[
                        [t.queries, format.count(evidence.queries)],
                        [t.together, units.duration(evidence.seconds)],
                        [t.slowest, units.duration(evidence.slowest)],
                        [t.read, format.compact(evidence.rows_read)],
                      ]}
                    />
                    <p className="muted">{t.apply}</p>
                    <pre>{config}</pre>
                  </div>
                </Card>
              ))
            ) : (
              <Card>
                <Empty icon={<CheckOutlined />} title={t.none}>
                  {queries ? t.looked(format.count(queries), units.duration(seconds)) : t.noQueries}
                </Empty>
              </Card>
            )
          }
        </Loaded>
      )}
      <Rollups />
    </Page>
  )
}
