import { Checkbox, Input } from 'antd'
import { useNavigate } from 'react-router'
import { api, ask } from '../../api/client'
import { useCan } from '../../app/session'
import { Ask, type Answers } from '../../kit/Ask'
import { useBuildMessages } from './messages'
import type { Report } from './report'

export function Start() {
  const t = useBuildMessages().start
  const navigate = useNavigate()
  const mayForce = useCan('builds:release')
  const start = async ({ text, ticked }: Answers) => {
    const { id } = await ask(api.POST('/api/v1/builds', { body: { day: text('day') || undefined, force: ticked('force') } }))
    await navigate(`/operate/builds/${id}`)
  }
  return (
    useCan('builds:run') && (
      <Ask label={t.label} title={t.label} ok={t.ok} button={{ type: 'primary' }} act={start}>
        <p className="muted">{t.about}</p>
        <label className="field">
          {t.day}
          <Input name="day" type="date" max="9999-12-31" />
        </label>
        {mayForce && <Checkbox name="force">{t.force}</Checkbox>}
      </Ask>
    )
  )
}

export function Cancel({ build: { id } }: { build: Report }) {
  const t = useBuildMessages().cancel
  const cancel = () => ask(api.POST('/api/v1/builds/{id}/cancel', { params: { path: { id } } }))
  return (
    useCan('builds:run') && (
      <Ask label={t.label} title={t.title(id)} danger act={cancel}>
        <p>{t.about}</p>
      </Ask>
    )
  )
}

export function Release({ build: { id, holds } }: { build: Report }) {
  const t = useBuildMessages().release
  const release = ({ ticked }: Answers) =>
    ask(api.POST('/api/v1/builds/{id}/release', { params: { path: { id } }, body: { force: ticked('force') } }))
  return (
    useCan('builds:release') && (
      <Ask label={t.label} title={t.title(id)} button={{ type: 'primary' }} act={release}>
        <p>{t.about}</p>
        {holds?.map(({ reason }, i) => (
          <p key={i} className="warn">
            {reason}
          </p>
        ))}
        <Checkbox name="force">{t.force}</Checkbox>
      </Ask>
    )
  )
}

export function RollBack({ build: { id } }: { build: Report }) {
  const t = useBuildMessages().rollBack
  const rollBack = async () => {
    // The route takes back whatever is served, which may have changed while the dialog was open.
    const { serving } = await ask(api.GET('/api/v1/builds/{id}', { params: { path: { id } } }))
    if (!serving) throw new Error(t.overtaken(id))
    await ask(api.POST('/api/v1/builds/rollback'))
  }
  return (
    useCan('builds:release') && (
      <Ask label={t.label} title={t.title(id)} danger act={rollBack}>
        <p>{t.about}</p>
      </Ask>
    )
  )
}
