import { keepPreviousData, useQuery } from '@tanstack/react-query'
import type { Schemas } from '../api/client'
import { parse, tagsIn } from '../rule/tree'
import { isNumeric, useCatalogue, type Catalogue } from '../tags/catalogue'

export type Score = NonNullable<Schemas['SelectionRequest']['score']>
export const scoreName = '_score'
export const sortedTag = (entry: string) => entry.replace(/^-/, '')

export interface Ordering {
  sort: string[]
  score?: Score
}

/** `columns` is undefined until the user chooses some. */
type Shown = Ordering & { columns?: string[] }

export const testedTags = async (rule: string) => tagsIn((await parse(rule)).tree ?? { kind: 'all' })

export function useColumns(rule: string, state: Shown): string[] {
  const tested = useQuery({ queryKey: ['tested', rule], queryFn: () => testedTags(rule), placeholderData: keepPreviousData })
  return columnsOf(useCatalogue(), tested.data ?? [], state)
}

/** The columns that the user chose, or else the rule's own tags and a few more. What it is sorted by always shows. */
export function columnsOf(catalogue: Catalogue, tested: string[], { columns, sort, score }: Shown): string[] {
  const known = (names: string[]) =>
    [...new Set(names.flatMap((name) => catalogue.find(name)?.name ?? []))].filter(
      (name) => name !== catalogue.key && name !== catalogue.title,
    )
  const own = known(columns ?? [...tested, ...(score?.parts ?? []).map((part) => part.tag)])
  const usual = [
    ...catalogue.category.slice(-1),
    ...catalogue.tags
      .filter(isNumeric)
      .slice(0, 4)
      .map((tag) => tag.name),
  ]
  const shown = known([...known([...own, ...usual]).slice(0, Math.max(columns ? 0 : 4, own.length)), ...sort.map(sortedTag)])
  return score ? [scoreName, ...shown] : shown
}
