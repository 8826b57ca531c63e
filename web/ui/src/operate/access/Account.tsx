import { App, Drawer, Input } from 'antd'
import { api, ask } from '../../api/client'
import { useMe } from '../../app/session'
import { Ask, type Answers } from '../../kit/Ask'
import { Card } from '../../kit/layout'
import { Facts } from '../pieces'
import { NewPassword, RoleName } from './fields'
import { useAccessMessages } from './messages'
import { NewToken, Tokens } from './Tokens'

/** One's own password and tokens. It opens from the shell, since a merchant has no Operate. */
export default function Account({ onClose }: { onClose: () => void }) {
  const t = useAccessMessages()
  const me = useMe()
  const { message } = App.useApp()
  const change = async ({ text }: Answers) => {
    if (text('new') !== text('again')) throw new Error(t.account.differ)
    await ask(api.POST('/api/v1/me/password', { body: { current: text('current'), new: text('new') } }))
    // A new password ends every session, and this one should go on.
    await ask(api.POST('/auth/sign-in', { body: { name: me.name, password: text('new') } }))
    void message.success(t.account.changed)
  }
  // Built-in administrators and the users of single sign-on have a colon in their name, and no password here.
  const password = !me.name.includes(':') && (
    <Ask label={t.account.change} title={t.account.change} ok={t.save} act={change}>
      <input hidden readOnly autoComplete="username" value={me.name} />
      <label className="field">
        {t.account.current}
        <Input name="current" type="password" autoComplete="current-password" required />
      </label>
      <NewPassword name="new" label={t.account.next} />
      <NewPassword name="again" label={t.account.again} />
    </Ask>
  )
  return (
    <Drawer open title={t.account.title} size={720} extra={password} onClose={onClose}>
      <div className="stack" style={{ gap: 20 }}>
        <Facts
          of={[
            [t.name, me.name],
            [t.role, <RoleName key="" role={me.role} />],
            !!me.teams?.length && [t.teams.title, me.teams.join(', ')],
          ]}
        />
        <Card title={t.tokens.title} actions={<NewToken />} flush>
          <Tokens everyones={false} />
        </Card>
      </div>
    </Drawer>
  )
}
