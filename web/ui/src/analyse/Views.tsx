import { FolderOpenOutlined } from '@ant-design/icons'
import { useQuery } from '@tanstack/react-query'
import { Checkbox, Input } from 'antd'
import { useState } from 'react'
import { api, ask, queries, type Schemas } from '../api/client'
import { useCan } from '../app/session'
import { Ask, type Answers } from '../kit/Ask'
import { Badge } from '../kit/layout'
import { Panel } from '../kit/Panel'
import { Loaded } from '../kit/states'
import { useAnalyseMessages } from './messages'
import { toView, type Props } from './state'

type View = Schemas['ViewsView']
type Open = (id?: string) => void

export function ViewList({ current, open }: { current: string | null; open: Open }) {
  const t = useAnalyseMessages().views
  const [text, setText] = useState('')
  const query = useQuery({ queryKey: ['views'], queryFn: () => ask(api.GET('/api/v1/views')) })
  const matches = (view: View) =>
    [view.name, view.description, view.owner].join(' ').toLowerCase().includes(text.trim().toLowerCase())
  return (
    <Panel label={t.title} width={360} button={{ icon: <FolderOpenOutlined aria-hidden /> }}>
      {(close) => {
        const pick = (id?: string) => {
          close()
          open(id)
        }
        return (
          <Loaded query={query}>
            {({ views }) => (
              <>
                {views.length > 5 && (
                  <Input
                    aria-label={t.search}
                    placeholder={t.search}
                    value={text}
                    onChange={(event) => setText(event.target.value)}
                  />
                )}
                {!views.some(matches) && <p className="muted">{views.length ? t.noMatch : t.none}</p>}
                <div className="view-list">
                  {views.filter(matches).map((view) => (
                    <button key={view.id} className="plain" aria-current={view.id === current} onClick={() => pick(view.id)}>
                      <span className="row">
                        <b className="grow clip">{view.name}</b>
                        <Badge>{!view.mine ? view.owner : view.shared ? t.shared : t.private}</Badge>
                      </span>
                      <span className="muted small clip">{view.description}</span>
                    </button>
                  ))}
                  <button className="plain" onClick={() => pick()}>
                    <span className="accent">{t.fresh}</span>
                  </button>
                </div>
              </>
            )}
          </Loaded>
        )
      }}
    </Panel>
  )
}

export function SaveView({ state, subject, view, changed, open }: Props & { view?: View; changed: boolean; open: Open }) {
  const t = useAnalyseMessages().views
  if (!useCan('views:edit')) return null
  const own = view?.editable ? { params: { path: { id: view.id } } } : undefined
  const save = (target?: typeof own) => async (answers: Answers) => {
    const body = {
      name: answers.text('name').trim(),
      description: answers.text('description'),
      shared: answers.ticked('shared'),
      ...toView(state, subject),
    }
    const saved = await ask(target ? api.PUT('/api/v1/views/{id}', { ...target, body }) : api.POST('/api/v1/views', { body }))
    queries.setQueryData(['views', saved.id], saved)
    open(saved.id)
  }
  const remove = (target: NonNullable<typeof own>) => async () => {
    await ask(api.DELETE('/api/v1/views/{id}', target))
    queries.removeQueries({ queryKey: ['views', target.params.path.id] })
    open()
  }
  const fields = (view?: View) => (
    <>
      <label className="field">
        {t.name}
        <Input name="name" required maxLength={100} autoComplete="off" autoFocus defaultValue={view?.name} />
      </label>
      <label className="field">
        {t.description}
        <Input.TextArea name="description" rows={2} maxLength={2000} defaultValue={view?.description} />
      </label>
      <Checkbox name="shared" defaultChecked={view?.shared}>
        {t.share}
      </Checkbox>
    </>
  )
  const label = view ? t.saveNew : t.save
  return (
    <>
      {own && view && (
        <Ask label={t.remove} title={t.removeTitle(view.name)} danger act={remove(own)}>
          <p>{t.removeAbout}</p>
        </Ask>
      )}
      <Ask label={label} title={label} ok={t.ok} button={{ type: own ? 'default' : 'primary' }} act={save()}>
        {fields()}
      </Ask>
      {own && (
        <Ask
          label={changed ? t.update : t.edit}
          title={changed ? t.update : t.edit}
          ok={t.ok}
          button={{ type: changed ? 'primary' : 'default' }}
          act={save(own)}
        >
          {fields(view)}
        </Ask>
      )}
    </>
  )
}
