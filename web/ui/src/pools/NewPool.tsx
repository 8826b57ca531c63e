import { useQuery } from '@tanstack/react-query'
import { Select } from 'antd'
import { useState } from 'react'
import { useNavigate } from 'react-router'
import { api, ask, codeOf } from '../api/client'
import { useMe } from '../app/session'
import { PoolNaming } from '../products/PoolNaming'
import { fieldsOf } from './editor/edits'
import { usePoolMessages } from './messages'
import { Ask } from './Ask'
import { about, pathOf, refresh, type Pool } from './pool'

/** Makes a draft, empty or like another pool, and opens its editor. */
export function NewPool({ like, onClose }: { like?: Pool; onClose: () => void }) {
  const t = usePoolMessages().create
  const navigate = useNavigate()
  const [team, setTeam] = useState(useMe().teams?.[0] ?? '')
  const create = async (_: string, fields: FormData) => {
    const name = String(fields.get('name')).trim().normalize('NFC')
    // A copy that took proposals would at once show itself to merchants.
    const copied = like && { ...fieldsOf(like), frozen: false, proposals: undefined }
    const body = { ...copied, description: String(fields.get('description')), team, base: 0 }
    await ask(api.PUT('/api/v1/pools/{name}', { ...about(name), body })).catch((error: Error) => {
      throw codeOf(error) === 'stale_edit' ? new Error(t.taken) : error
    })
    void refresh()
    await navigate(pathOf(name, 'definition'))
  }
  return (
    <Ask title={like ? t.copy(like.name) : t.title} ok={t.ok} act={create} onClose={onClose}>
      <p className="muted">{like?.proposals ? t.noProposals : t.about}</p>
      <PoolNaming labels={t} description={like?.description} />
      <TeamField team={team} onChange={setTeam} />
    </Ask>
  )
}

/** The teams that the user may give a pool to. It is left out where there are none. */
export function TeamField({ team, onChange }: { team: string; onChange: (team: string) => void }) {
  const t = usePoolMessages().create
  const me = useMe()
  const { data } = useQuery({ queryKey: ['pools', 'teams'], queryFn: () => ask(api.GET('/api/v1/teams')) })
  const teams = (data?.teams ?? []).filter(({ name }) => me.role === 'admin' || me.teams?.includes(name))
  if (teams.length === 0) return null
  const options = [{ value: '', label: t.noTeam }, ...teams.map(({ name }) => ({ value: name, label: name }))]
  return (
    <div className="field">
      {t.team}
      <Select aria-label={t.team} virtual={false} value={team} options={options} onChange={onChange} />
    </div>
  )
}
