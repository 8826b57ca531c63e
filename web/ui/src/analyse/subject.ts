import type { Schemas } from '../api/client'
import type { Catalogue, Tag } from '../tags/catalogue'
import { today } from './periods'

export const products = 'products'

/** A tag or a column. `name` is what a query calls it, and `bare` what its own side's rule does. */
export interface Field extends Tag {
  bare: string
  column: boolean
}

export type Subject = ReturnType<typeof subjectOf>

/** What can be asked of the products, or of a source. */
export function subjectOf(catalogue: Catalogue, source?: Schemas['SourceInfo']) {
  const own = new Set(source?.columns?.map((column) => column.name.toLowerCase()))
  const keyed = !source || !!source.key
  const columns = (source?.columns ?? []).map((column): Field => {
    const clashes = keyed && column.name !== source?.key && catalogue.find(column.name)
    const name = clashes ? `${source?.name}.${column.name}` : column.name
    const group = column.lookup ?? source?.name
    return { ...column, name, bare: column.name, column: true, group, live: false, missing: 0, searchable: false }
  })
  const tags = (keyed ? catalogue.tags : []).map((tag): Field => {
    const name = own.has(tag.name.toLowerCase()) ? `${products}.${tag.name}` : tag.name
    return { ...tag, name, bare: tag.name, column: false }
  })
  const fields = [...columns, ...tags]
  const find = (name: string) => fields.find((field) => field.name === name) ?? fields.find((field) => field.bare === name)
  return {
    source,
    columns,
    tags,
    fields,
    find,
    label: (name: string) => find(name)?.label ?? name,
    /** The category tree, top first. */
    tree: catalogue.category.flatMap((level) => tags.find((tag) => tag.bare === level)?.name ?? []),
    /** What tells one product from another. */
    leaf: tags.find((tag) => tag.bare === (catalogue.title ?? catalogue.key))?.name,
    timed: !!source?.time,
    /** Where a range such as the last 30 days ends. A source's files are a day or more old. */
    latest: source?.last ?? (source?.kind === 'stream' ? today() : catalogue.day),
  }
}
