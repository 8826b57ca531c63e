import { PlusOutlined } from '@ant-design/icons'
import { Button } from 'antd'
import { useState } from 'react'
import { Link } from 'react-router'
import { useCan } from '../app/session'
import { useAddress } from '../kit/address'
import { Badge, Page } from '../kit/layout'
import { Calls } from '../proposals/Calls'
import { Overlap } from './insight/Overlap'
import { usePoolMessages } from './messages'
import { NewPool } from './NewPool'
import { TabBar } from './TabBar'
import { pathOf, useApprovals } from './pool'
import { PoolList } from './PoolList'
import { Waiting } from './review/Waiting'

/** All pools. Its parts go by a parameter, as any path below is a pool's name. */
export function Home() {
  const t = usePoolMessages()
  const [address] = useAddress()
  const [creating, setCreating] = useState(false)
  const waiting = useApprovals().data?.length
  const views = {
    all: <PoolList />,
    approvals: <Waiting />,
    ...(useCan('proposals:submit') && { proposals: <Calls staff to={(pool) => pathOf(pool, 'proposals')} /> }),
    overlap: <Overlap />,
  }
  const names = Object.keys(views) as (keyof typeof views)[]
  const view = names.find((name) => name === address.get('view')) ?? 'all'
  const create = useCan('pools:edit') && (
    <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setCreating(true)}>
      {t.create.title}
    </Button>
  )
  return (
    <Page title={t.title} about={t.about} actions={create}>
      <TabBar label={t.title}>
        {names.map((name) => (
          <Link key={name} to={name === 'all' ? '/pools' : `/pools?view=${name}`} aria-current={name === view && 'page'}>
            {t.views[name]} {name === 'approvals' && !!waiting && <Badge tone="warn">{waiting}</Badge>}
          </Link>
        ))}
      </TabBar>
      {views[view]}
      {creating && <NewPool onClose={() => setCreating(false)} />}
    </Page>
  )
}
