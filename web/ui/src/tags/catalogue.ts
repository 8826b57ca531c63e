import { useQuery } from '@tanstack/react-query'
import { createContext, use } from 'react'
import { api, ask, statusOf, type Schemas } from '../api/client'

export type Tag = Schemas['TagInfo']
export type Catalogue = ReturnType<typeof catalogueOf>

export const labelOf = (tag: Tag) => tag.label ?? tag.name
export const isNumeric = (tag?: Tag) => tag?.type === 'int' || tag?.type === 'decimal' || tag?.type === 'float'
export const isDated = (tag?: Tag) => tag?.type === 'date' || tag?.type === 'time'

const pictureName = /(^|[^a-z])(image|img|photo|picture|pic|thumb|thumbnail)s?(url|link)?([^a-z]|$)|图/i

export function catalogueOf(list: Schemas['TagList']) {
  const tags = list.tags ?? []
  const byName = new Map(tags.map((tag) => [tag.name.toLowerCase(), tag]))
  const find = (name: string) => byName.get(name.trim().toLowerCase())
  return {
    ...list,
    tags,
    category: list.category ?? [],
    /** The tags that may hold a picture's address. */
    pictures: tags.filter((tag) => (tag.type === 'string' || tag.type === 'list') && pictureName.test(tag.name)).slice(0, 3),
    find,
    label: (name: string) => find(name)?.label ?? name,
  }
}

/** The tags being served, or null before the first build. */
export function useCatalogueQuery() {
  return useQuery({
    queryKey: ['tags'],
    queryFn: () =>
      ask(api.GET('/api/v1/tags')).catch((error: unknown) => {
        if (statusOf(error) === 409) return null
        throw error
      }),
    select: indexed,
    refetchInterval: (query) => (query.state.data ? 60_000 : 3000),
  })
}

const indexed = (list: Schemas['TagList'] | null) => list && catalogueOf(list)

export const CatalogueContext = createContext<Catalogue | null>(null)

/** The tags being served, anywhere inside WithCatalogue. */
export function useCatalogue(): Catalogue {
  const catalogue = use(CatalogueContext)
  if (!catalogue) throw new Error('useCatalogue needs WithCatalogue around it')
  return catalogue
}
