import { Input } from 'antd'
import { Choice } from '../pieces'
import { useAccessMessages } from './messages'
import { roles, usePoolNames, useTeamNames } from './names'

export function NameField() {
  return (
    <label className="field">
      {useAccessMessages().name}
      <Input name="name" required autoComplete="off" />
    </label>
  )
}

export function NewPassword({ label, name = 'password', optional }: { label: string; name?: string; optional?: boolean }) {
  return (
    <label className="field">
      {label}
      <Input
        name={name}
        type="password"
        autoComplete="new-password"
        required={!optional}
        minLength={12}
        maxLength={256}
        placeholder={useAccessMessages().passwordLength}
      />
    </label>
  )
}

export function RoleField({ initial, among = roles }: { initial: string; among?: readonly (typeof roles)[number][] }) {
  const t = useAccessMessages()
  const options = among.map((value) => ({ value, label: `${t.roles[value]} · ${t.rolesAbout[value]}` }))
  return <Choice name="role" label={t.role} initial={initial} options={options} />
}

interface Several {
  label: string
  initial?: string[] | null
  placeholder?: string
}

export function TeamsField({ initial, ...props }: Several) {
  return <Choice name="teams" initial={initial ?? []} options={useTeamNames()} {...props} />
}

export function PoolsField({ initial, ...props }: Several) {
  return <Choice name="pools" initial={initial ?? []} options={usePoolNames()} {...props} />
}

export function RoleName({ role = '' }: { role?: string }) {
  const names: Record<string, string> = useAccessMessages().roles
  return names[role] ?? (role || '—')
}
