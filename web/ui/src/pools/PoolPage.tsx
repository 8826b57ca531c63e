import { Button } from 'antd'
import { Link, Navigate, NavLink, useLocation, useNavigate, useParams } from 'react-router'
import { statusOf } from '../api/client'
import { useNameInPath } from '../kit/address'
import { useFormat } from '../kit/format'
import { Card, Page } from '../kit/layout'
import { Empty, Failure, Loading } from '../kit/states'
import { Inbox } from '../proposals/Inbox'
import { Editor } from './editor/Editor'
import { useUnsaved } from './editor/unsaved'
import { Integrate } from './insight/Integrate'
import { Overlap } from './insight/Overlap'
import { Performance } from './insight/Performance'
import { FindProduct } from './members/FindProduct'
import { History } from './members/History'
import { Members } from './members/Members'
import { Refine } from './members/Refine'
import { WhyDrawer } from './members/Why'
import { usePoolMessages } from './messages'
import { Notice } from './Notice'
import { TabBar } from './TabBar'
import { pathOf, useMayEdit, usePool, type Pool } from './pool'
import { PoolMenu } from './PoolMenu'
import { Definition } from './review/Definition'
import { Review } from './review/Review'
import { Versions } from './review/Versions'
import { StatusBadges, statusesOf } from './Status'

const tabs = {
  members: Members,
  definition: Definition,
  review: Review,
  proposals: Inbox,
  history: History,
  performance: Performance,
  refine: Refine,
  overlap: Overlap,
  versions: Versions,
  integrate: Integrate,
}
type Tab = keyof typeof tabs
const needMembers: Tab[] = ['members', 'performance', 'refine', 'overlap']

export function PoolPage() {
  const t = usePoolMessages()
  const [name, { tab }] = [useNameInPath(), useParams()]
  const { data, error, refetch } = usePool(name)
  // A poll that fails must not take an editor off the screen.
  if (data && statusOf(error) !== 404) return <Opened key={name} pool={data} asked={tab} />
  return (
    <Page title={name} actions={<Link to="/pools">{t.views.all}</Link>}>
      {error ? <Failure error={error} retry={refetch} /> : <Loading />}
    </Page>
  )
}

function Opened({ pool, asked }: { pool: Pool; asked?: string }) {
  const t = usePoolMessages()
  const format = useFormat()
  const navigate = useNavigate()
  const { search } = useLocation()
  const mayEdit = useMayEdit(pool)
  const [unsaved] = useUnsaved(pool.name)
  const { name, published } = pool
  const shown = (Object.keys(tabs) as Tab[]).filter((tab) => tab !== 'proposals' || pool.proposals)
  const tab = shown.find((tab) => tab === asked)
  if (!tab) return <Navigate replace to={pathOf(name, published ? 'members' : pool.request ? 'review' : 'definition') + search} />

  const Content = tab === 'definition' && mayEdit ? Editor : tabs[tab]
  const behind = published?.version !== pool.version
  const summary = (
    <div className="row">
      <StatusBadges of={statusesOf(pool, Boolean(pool.request))} />
      <span className="clip grow" title={pool.description}>
        {[published && t.members(format.count(published.count)), pool.team, pool.description].filter(Boolean).join(' · ')}
      </span>
    </div>
  )
  const actions = (
    <>
      {published && <FindProduct />}
      {mayEdit && behind && !pool.request && tab !== 'review' && tab !== 'definition' && (
        <Button onClick={() => navigate(pathOf(name, 'review'))}>{t.toReview}</Button>
      )}
      <PoolMenu pool={pool} />
    </>
  )
  return (
    <Page title={name} about={summary} actions={actions}>
      <TabBar label={name}>
        {shown.map((tab) => (
          <NavLink key={tab} to={pathOf(name, tab)}>
            {t.tabs[tab]}
            {((tab === 'definition' && unsaved) || (tab === 'review' && pool.request)) && <i aria-hidden />}
          </NavLink>
        ))}
      </TabBar>
      {published?.flag && (
        <Notice tone="bad" actions={tab !== 'review' && <Link to={pathOf(name, 'review')}>{t.seeChanges}</Link>}>
          <b>{t.flags[published.flag.kind]}</b>
          <p>{published.flag.kind === 'shrunk' ? t.ifMeant : published.flag.reason}</p>
        </Notice>
      )}
      {!published && needMembers.includes(tab) ? (
        <Card>
          <Empty title={t.unpublished} action={<Link to={pathOf(name, 'review')}>{t.seePreview}</Link>}>
            {t.unpublishedAbout}
          </Empty>
        </Card>
      ) : (
        <Content pool={pool} />
      )}
      <WhyDrawer pool={pool} />
    </Page>
  )
}
