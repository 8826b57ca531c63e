import { Link, Route, Routes, useLocation } from 'react-router'
import { useMe, type Permission } from '../app/session'
import { Empty } from '../kit/states'
import { Audit } from './access/Audit'
import { Deliveries } from './access/Deliveries'
import { TokensPage } from './access/Tokens'
import { Users } from './access/Users'
import { Webhooks } from './access/Webhooks'
import { Advisor } from './Advisor'
import { Build } from './builds/Build'
import { Builds } from './builds/Builds'
import { Health } from './Health'
import { Live } from './Live'
import { useOperateMessages } from './messages'
import { Streams } from './Streams'
import { Tags } from './Tags'
import './operate.css'

const parts = [
  { group: 'data', name: 'builds', needs: 'catalogue:read', List: Builds, One: Build },
  { group: 'data', name: 'tags', needs: 'catalogue:read', List: Tags },
  { group: 'data', name: 'live', needs: 'catalogue:read', List: Live },
  { group: 'data', name: 'streams', needs: 'catalogue:read', List: Streams },
  { group: 'system', name: 'health', needs: 'catalogue:read', List: Health },
  { group: 'system', name: 'advisor', needs: 'catalogue:read', List: Advisor },
  { group: 'access', name: 'users', needs: 'admin', List: Users },
  { group: 'access', name: 'tokens', needs: 'account', List: TokensPage },
  { group: 'access', name: 'webhooks', needs: 'admin', List: Webhooks, One: Deliveries },
  { group: 'access', name: 'audit', needs: 'admin', List: Audit },
] as const satisfies { needs: Permission; [more: string]: unknown }[]

export default function Operate() {
  const t = useOperateMessages()
  const { can } = useMe()
  const shown = parts.filter((part) => can.includes(part.needs))
  const here = useLocation().pathname.split('/')[2] || 'builds'
  return (
    <div className="operate">
      <nav aria-label={t.navigation}>
        {shown.map(({ group, name }, i) => (
          <div key={name}>
            {group !== shown[i - 1]?.group && <p className="muted small">{t.groups[group]}</p>}
            <Link to={`/operate/${name}`} aria-current={name === here ? 'page' : undefined}>
              {t.parts[name]}
            </Link>
          </div>
        ))}
      </nav>
      <Routes>
        <Route index element={<Builds />} />
        {shown.map((part) => (
          <Route key={part.name} path={part.name}>
            <Route index element={<part.List />} />
            {'One' in part && <Route path=":id" element={<part.One />} />}
          </Route>
        ))}
        <Route path="*" element={<Empty title={t.nowhere} />} />
      </Routes>
    </div>
  )
}
