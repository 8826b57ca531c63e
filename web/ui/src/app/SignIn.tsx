import { useMutation, useQuery } from '@tanstack/react-query'
import { Button, Input } from 'antd'
import { useState } from 'react'
import { api, ApiError, ask, tokenKey } from '../api/client'
import logo from './logo.svg'
import { useAppMessages } from './messages'
import { Preferences } from './Preferences'
import { changeUser } from './session'

async function signIn(form: FormData) {
  const field = (name: string) => String(form.get(name))
  if (form.has('token')) {
    const token = field('token').trim()
    await ask(api.GET('/api/v1/me', { headers: { Authorization: `Bearer ${encodeURI(token)}` } }))
    sessionStorage.setItem(tokenKey, token)
  } else {
    await ask(api.POST('/auth/sign-in', { body: { name: field('name'), password: field('password') } }))
  }
  await changeUser()
}

export function SignIn({ refusal }: { refusal?: Error }) {
  const t = useAppMessages()
  const [byToken, setByToken] = useState(false)
  const methods = useQuery({ queryKey: ['sign-in-methods'], queryFn: () => ask(api.GET('/auth/methods')), staleTime: Infinity })
  const turnedAway = methods.data?.refusal && new ApiError(methods.data.refusal)
  const attempt = useMutation({ mutationFn: signIn })
  const error = attempt.error ?? (attempt.isIdle ? (refusal ?? turnedAway) : undefined)
  const here = location.pathname + location.search
  return (
    <main className="sign-in">
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault()
          attempt.mutate(new FormData(event.currentTarget))
        }}
      >
        <img src={logo} alt="" width={36} height={36} />
        <h1>{t.welcome}</h1>
        {methods.data?.oidc && (
          <Button href={`/auth/oidc?next=${encodeURIComponent(here.length > 1000 ? '/' : here)}`}>{t.withProvider}</Button>
        )}
        {byToken ? (
          <label className="field" key="token">
            {t.token}
            <Input name="token" type="password" autoComplete="off" required autoFocus />
          </label>
        ) : (
          <>
            <label className="field">
              {t.name}
              <Input name="name" autoComplete="username" required autoFocus />
            </label>
            <label className="field">
              {t.password}
              <Input name="password" type="password" autoComplete="current-password" required />
            </label>
          </>
        )}
        {error && (
          <p role="alert" className="bad">
            {error.message}
          </p>
        )}
        <Button type="primary" htmlType="submit" loading={attempt.isPending}>
          {t.signIn}
        </Button>
        <Button type="link" onClick={() => setByToken(!byToken)}>
          {byToken ? t.withPassword : t.withToken}
        </Button>
      </form>
      <p className="muted">
        {t.noAccount} <code>assort users add NAME --role admin</code>
      </p>
      <Preferences />
    </main>
  )
}
