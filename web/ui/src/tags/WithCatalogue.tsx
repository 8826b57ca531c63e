import type { ReactNode } from 'react'
import { Link } from 'react-router'
import { useCan } from '../app/session'
import { Empty, Failure, Loading } from '../kit/states'
import { CatalogueContext, useCatalogueQuery } from './catalogue'
import { useTagMessages } from './messages'
import './tags.css'

/** Shows its children once there are tags, and until then says how to get some. */
export function WithCatalogue({ children }: { children: ReactNode }) {
  const { data, error, refetch } = useCatalogueQuery()
  if (data) return <CatalogueContext value={data}>{children}</CatalogueContext>
  if (data === null) return <FirstSteps />
  return error ? <Failure error={error} retry={refetch} /> : <Loading />
}

function FirstSteps() {
  const t = useTagMessages()
  const steps = [
    [t.describe, 'assort init products.csv orders.csv'],
    [t.build, 'assort build'],
    [t.tryDemo, 'assort demo --listen 127.0.0.1:9090'],
  ]
  return (
    <Empty title={t.noData} action={useCan('builds:run') && <Link to="/operate">{t.toBuilds}</Link>}>
      <p>{t.noDataAbout}</p>
      <div className="card first-steps stack">
        {steps.map(([step, command]) => (
          <div key={command} className="field">
            {step}
            <pre>{command}</pre>
          </div>
        ))}
      </div>
    </Empty>
  )
}
