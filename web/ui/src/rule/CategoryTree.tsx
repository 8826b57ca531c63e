import { useQuery } from '@tanstack/react-query'
import { TreeSelect } from 'antd'
import { useId, useMemo } from 'react'
import { api, ask } from '../api/client'
import { useCatalogue } from '../tags/catalogue'
import { branchesOf } from './categories'
import { useRuleMessages } from './messages'
import { valueOf, type Value } from './tree'
import { Counted } from './ValueList'

/** Values of the last of the levels, chosen in their tree. A rule names values, so namesakes in two branches go together. */
export default function CategoryTree({
  levels,
  values,
  onChange,
}: {
  levels: string[]
  values: Value[]
  onChange: (values: Value[]) => void
}) {
  const t = useRuleMessages()
  const id = useId()
  const { day } = useCatalogue()
  const { data, error } = useQuery({
    queryKey: ['categories', day, levels],
    staleTime: 60_000,
    queryFn: async () => {
      const body = { dimensions: levels, measures: [{ name: '_count', fn: 'count' }], limit: 100_000 }
      return branchesOf((await ask(api.POST('/api/v1/query', { body }))).rows ?? [], levels)
    },
    structuralSharing: false,
  })
  const names = useMemo(() => new Map(data?.leaves.map((leaf) => [leaf.value, leaf.name])), [data])
  const nameOf = (path: string) => names.get(path) ?? path
  const ticked = values.flatMap(({ text }) => {
    const paths = data?.leaves.filter((leaf) => leaf.name === text).map((leaf) => leaf.value)
    return paths?.length ? paths : text
  })
  return (
    <TreeSelect
      className="grow"
      aria-label={t.value}
      placeholder={t.values}
      id={id}
      // The input says that it controls this id, which antd gives to nothing.
      popupRender={(tree) => <div id={`${id}_list`}>{tree}</div>}
      treeCheckable
      maxTagCount={3}
      listHeight={320}
      popupMatchSelectWidth={340}
      showSearch={{ treeNodeFilterProp: 'name' }}
      fieldNames={{ label: 'name' }}
      notFoundContent={error?.message ?? (data ? t.noValues : '…')}
      treeData={data?.roots}
      treeTitleRender={(branch) => <Counted name={branch.name} count={branch.count} />}
      value={ticked}
      onChange={(paths) => {
        const dropped = new Set(ticked.filter((path) => !paths.includes(path)).map(nameOf))
        onChange([...new Set(paths.map(nameOf))].filter((name) => !dropped.has(name)).map(valueOf))
      }}
    />
  )
}
