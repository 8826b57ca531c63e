import { CheckOutlined } from '@ant-design/icons'
import { useQuery } from '@tanstack/react-query'
import { Link } from 'react-router'
import { api, ask } from '../../api/client'
import { useFormat } from '../../kit/format'
import { Card } from '../../kit/layout'
import { Empty, Failure, Loading } from '../../kit/states'
import { useCatalogue } from '../../tags/catalogue'
import { useUnsaved } from '../editor/unsaved'
import { Notice } from '../Notice'
import { about, pathOf, type Pool } from '../pool'
import { Changes } from './Changes'
import { Decide, Publish } from './Decide'
import { Facts } from './Definition'
import { Diff, Totals } from './Diff'
import { useReviewMessages } from './messages'
import { Rejection, Requests } from './Requests'

/** What publishing the latest version would do, and the buttons that do it. */
export function Review({ pool }: { pool: Pool }) {
  const t = useReviewMessages()
  const format = useFormat()
  const { day } = useCatalogue()
  const [unsaved] = useUnsaved(pool.name)
  const { name, version, published, request } = pool
  const query = useQuery({
    queryKey: ['pools', 'preview', name, version, day, published?.at, request?.id],
    queryFn: () => ask(api.GET('/api/v1/pools/{name}/preview', about(name, { limit: 500 }))),
    staleTime: 0,
    gcTime: 0,
  })
  const now = query.data
  // An approver decides on the diff that was asked for.
  const drifted = request && !query.isPending && now?.token !== request.preview.token
  const preview = drifted ? request.preview : now
  const settled =
    !request &&
    published?.version === version &&
    now &&
    !(now.join || now.leave || now.reordered || now.proposals?.changed || published.flag)
  return (
    <>
      {unsaved && (
        <Notice tone="warn" actions={<Link to={pathOf(name, 'definition')}>{t.toEditor}</Link>}>
          {t.unsaved}
        </Notice>
      )}
      <Rejection pool={pool} />
      {request && (
        <Notice tone="accent" actions={preview && <Decide pool={pool} request={request} />}>
          <b>{t.asked(request.requester, request.preview.version)}</b>{' '}
          <span className="muted">{format.moment(request.requested)}</span>
          {pool.note && <p>{pool.note}</p>}
          {request.force && <p>{t.forced}</p>}
          {drifted && <p>{t.drifted}</p>}
        </Notice>
      )}
      {query.error && (
        <Card>
          <Failure error={query.error} retry={query.refetch} />
        </Card>
      )}
      {query.isPending && <Loading />}
      {settled ? (
        <Card>
          <Empty icon={<CheckOutlined />} title={t.settled}>
            {t.publishedBy(version, published.by, format.moment(published.at))}
          </Empty>
        </Card>
      ) : (
        preview && (
          <>
            <div className="pool-halves">
              <Card
                title={t.effect(preview.version)}
                actions={now && (!request || drifted) && <Publish pool={pool} preview={now} />}
              >
                <Totals preview={preview} />
              </Card>
              <Card title={published ? t.since(published.version) : t.definition}>
                {published ? <Changes pool={name} from={published.version} to={version} /> : <Facts fields={pool} />}
              </Card>
            </div>
            <Diff pool={pool} preview={preview} />
          </>
        )
      )}
      <Requests pool={pool} />
    </>
  )
}
