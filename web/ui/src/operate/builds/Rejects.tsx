import { useQuery } from '@tanstack/react-query'
import { Select } from 'antd'
import { useState } from 'react'
import { api, ask, download } from '../../api/client'
import { useFormat } from '../../kit/format'
import { Card } from '../../kit/layout'
import { Listing } from '../../kit/Listing'
import { Empty, Loaded } from '../../kit/states'
import { useOperateMessages } from '../messages'
import { Act } from '../pieces'
import { sourcesOf, type Report } from './report'

interface Reject {
  source: string
  file: string
  line: number
  reason: string
  row: string
}

const route = '/api/v1/builds/{id}/rejects'
const limit = 200

/** The first of a build's rejected rows, and all of them as a file. */
export function Rejects({ build }: { build: Report }) {
  const [t, format] = [useOperateMessages().rejects, useFormat()]
  const [chosen, setChosen] = useState('')
  const [path, source] = [{ id: build.id }, chosen || undefined]
  const query = useQuery({
    queryKey: ['builds', 'rejects', path, source],
    queryFn: async () => {
      const text = await ask(api.GET(route, { params: { path, query: { source, limit, format: 'jsonl' } }, parseAs: 'text' }))
      return (text ?? '').split('\n').flatMap((line) => (line ? (JSON.parse(line) as Reject) : []))
    },
  })
  const names = new Set(sourcesOf(build).flatMap((source) => (source.rejected ? source.name : [])))
  const save = (format: 'csv' | 'xlsx') =>
    download(
      `build-${build.id}-rejects.${format}`,
      api.GET(route, { params: { path, query: { source, format } }, parseAs: 'blob' }),
    )
  const actions = (
    <>
      {query.data?.length === limit && <span className="muted small">{t.first(format.count(limit))}</span>}
      {names.size > 1 && (
        <Select
          aria-label={t.source}
          popupMatchSelectWidth={false}
          virtual={false}
          value={chosen}
          options={['', ...names].map((value) => ({ value, label: value || t.allSources }))}
          onChange={setChosen}
        />
      )}
      <Act label={t.download('CSV')} act={() => save('csv')} />
      <Act label={t.download('Excel')} act={() => save('xlsx')} />
    </>
  )
  return (
    <Card title={t.rows} actions={actions} flush>
      <Loaded query={query}>
        {(rejects) => (
          <Listing
            label={t.rows}
            rows={rejects}
            step={10}
            empty={<Empty title={t.gone} />}
            columns={[
              { title: t.source, cell: (reject) => reject.source },
              { title: t.place, cell: ({ file, line }) => <span title={file}>{`${file.split('/').at(-1)}:${line}`}</span> },
              { title: t.reason, kind: 'text', cell: (reject) => reject.reason },
              { title: t.row, kind: 'text', cell: (reject) => <code>{reject.row}</code> },
            ]}
          />
        )}
      </Loaded>
    </Card>
  )
}
