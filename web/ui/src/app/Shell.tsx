import { LogoutOutlined, UserOutlined } from '@ant-design/icons'
import { App, Button } from 'antd'
import { Component, lazy, Suspense, useState, type ReactNode } from 'react'
import { Link, Navigate, NavLink, Route, Routes, useLocation } from 'react-router'
import { Empty, Failure, Loading } from '../kit/states'
import logo from './logo.svg'
import { useAppMessages } from './messages'
import { Preferences } from './Preferences'
import { signOut, useMe, type Me } from './session'

const may = (permission: string) => (me: Me) => me.can.some((had) => had === permission)

// The server answers these paths with the page: see `screens` in web/api/pages.go.
const screens = [
  { name: 'select', path: '/', shown: may('catalogue:read'), Screen: lazy(() => import('../select')) },
  { name: 'pools', path: '/pools', shown: may('pools:read'), Screen: lazy(() => import('../pools')) },
  { name: 'analyse', path: '/analyse', shown: may('catalogue:read'), Screen: lazy(() => import('../analyse')) },
  { name: 'operate', path: '/operate', shown: may('catalogue:read'), Screen: lazy(() => import('../operate')) },
  {
    name: 'proposals',
    path: '/proposals',
    shown: (me: Me) => me.role === 'merchant',
    Screen: lazy(() => import('../proposals')),
  },
] as const

const Account = lazy(() => import('../operate/access/Account'))

export function Shell() {
  const t = useAppMessages()
  const me = useMe()
  const { message } = App.useApp()
  const [account, setAccount] = useState(false)
  const shown = screens.filter((screen) => screen.shown(me))
  const section = useLocation().pathname.split('/')[1]
  return (
    <>
      <header className="bar">
        <button className="skip" onClick={() => document.querySelector('main')?.focus()}>
          {t.skip}
        </button>
        <Link to="/" className="brand">
          <img src={logo} alt="" width={22} height={22} />
          assort
        </Link>
        <nav aria-label={t.navigation}>
          {shown.map(({ name, path }) => (
            <NavLink key={name} to={path}>
              {t.screens[name]}
            </NavLink>
          ))}
        </nav>
        <Preferences />
        {me.can.includes('account') ? (
          <Button type="text" aria-haspopup="dialog" icon={<UserOutlined aria-hidden />} onClick={() => setAccount(true)}>
            {me.name}
          </Button>
        ) : (
          <span className="muted">{me.name}</span>
        )}
        <Button
          type="text"
          aria-label={t.signOut}
          title={t.signOut}
          icon={<LogoutOutlined />}
          onClick={() => signOut().catch((error: Error) => message.error(error.message))}
        />
      </header>
      <Boundary>
        <Suspense>{account && <Account onClose={() => setAccount(false)} />}</Suspense>
      </Boundary>
      <main tabIndex={-1}>
        <Boundary key={section}>
          <Suspense fallback={<Loading />}>
            <Routes>
              {shown.map(({ name, path, Screen }) => (
                <Route key={name} path={path === '/' ? path : `${path}/*`} element={<Screen />} />
              ))}
              <Route path="/" element={shown[0] ? <Navigate to={shown[0].path} replace /> : <Empty title={t.noScreens} />} />
              <Route path="*" element={<Empty title={t.nowhere} action={<Link to="/">{t.home}</Link>} />} />
            </Routes>
          </Suspense>
        </Boundary>
      </main>
    </>
  )
}

/** Reloading is the cure for the usual cause: the server was upgraded, and the old screen's files are gone. */
class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  state: { error?: unknown } = {}
  static getDerivedStateFromError = (error: unknown) => ({ error })
  render() {
    return this.state.error ? <Failure error={this.state.error} retry={() => location.reload()} /> : this.props.children
  }
}
