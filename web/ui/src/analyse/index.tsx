import { useQuery } from '@tanstack/react-query'
import { Select } from 'antd'
import { useMemo } from 'react'
import { api, ask, type Schemas } from '../api/client'
import { useAddress } from '../kit/address'
import { Badge, Card, Page } from '../kit/layout'
import { Failure, Loaded, Loading } from '../kit/states'
import { CatalogueContext, catalogueOf, useCatalogue, useCatalogueQuery } from '../tags/catalogue'
import { WithCatalogue } from '../tags/WithCatalogue'
import { Dimensions } from './Dimensions'
import { Export } from './Export'
import { Filters } from './Filters'
import { Measures } from './Measures'
import { useAnalyseMessages } from './messages'
import { Result } from './Result'
import { firstLook, fromAddress, fromView, toAddress, type Change } from './state'
import { products, subjectOf } from './subject'
import { SaveView, ViewList } from './Views'
import './analyse.css'

const noProducts = catalogueOf({ day: '', key: '', products: 0, tags: [] })

export default function Analyse() {
  const catalogue = useCatalogueQuery().data
  const sources = useQuery({
    queryKey: ['sources', catalogue?.day],
    queryFn: () => ask(api.GET('/api/v1/sources')),
    placeholderData: (last) => last,
  })
  const list = sources.data?.sources ?? []
  const screen = sources.data ? <Analysis sources={list} /> : <Loaded query={sources}>{() => null}</Loaded>
  // Streams can be analysed before a first build.
  if (catalogue === null && list.length) return <CatalogueContext value={noProducts}>{screen}</CatalogueContext>
  return <WithCatalogue>{screen}</WithCatalogue>
}

function Analysis({ sources }: { sources: Schemas['SourceInfo'][] }) {
  const t = useAnalyseMessages()
  const catalogue = useCatalogue()
  const [address, changeAddress] = useAddress()
  // A view's address is its id alone. The first change spells the whole state out beside that.
  const [id, spelled] = [address.get('view'), [...address.keys()].some((name) => name !== 'view')]
  const saved = useQuery({
    queryKey: ['views', id],
    enabled: !!id,
    queryFn: () => ask(api.GET('/api/v1/views/{id}', { params: { path: { id: id ?? '' } } })),
  })
  const view = saved.data
  const { state, subject } = useMemo(() => {
    const state = spelled ? fromAddress(address) : view && fromView(view)
    const source = sources.find(({ name, time }) => (state ? name.toLowerCase() === state.source.toLowerCase() : time))
    const subject = subjectOf(catalogue, source)
    return { state: state ?? firstLook(subject), subject }
  }, [address, spelled, view, sources, catalogue])
  const change: Change = (change, how) => changeAddress(toAddress({ ...state, ...change }), how)
  const open = (view?: string) =>
    changeAddress({ ...Object.fromEntries([...address.keys()].map((name) => [name, undefined])), view })
  const props = { state, subject, change }

  const switchTo = (name: string) => {
    const next = subjectOf(
      catalogue,
      sources.find((source) => source.name === name),
    )
    change({ ...firstLook(next), range: state.range, ...(next.tags.length > 0 && { rule: state.rule, pool: state.pool }) })
  }
  const options = [
    ...(catalogue.products ? [{ value: products, label: t.products }] : []),
    ...sources.map(({ name, kind }) => ({ value: name, label: `${name} · ${t.kinds[kind]}` })),
  ]
  const waiting = !!id && !spelled && !view
  const actions = (
    <>
      <ViewList current={id} open={open} />
      {!waiting && <Export {...props} name={view?.name} />}
      {!waiting && <SaveView {...props} view={view} changed={spelled} open={open} />}
    </>
  )
  const about = view && (
    <>
      {spelled && <Badge tone="warn">{t.views.changed}</Badge>} {view.description}
    </>
  )
  return (
    <Page title={view?.name ?? t.title} about={about} actions={actions}>
      {waiting ? (
        <Card>{saved.error ? <Failure error={saved.error} retry={saved.refetch} /> : <Loading />}</Card>
      ) : (
        <div className="analysis">
          <section className="card question" aria-label={t.question}>
            <div className="stack">
              <h2>{t.source}</h2>
              <Select aria-label={t.source} virtual={false} value={state.source} options={options} onChange={switchTo} />
            </div>
            <Measures {...props} />
            <Dimensions {...props} />
            <Filters {...props} />
          </section>
          <Result {...props} />
        </div>
      )}
    </Page>
  )
}
