import { TableOutlined } from '@ant-design/icons'
import { useCatalogue } from '../tags/catalogue'
import { TagPicker } from '../tags/TagPicker'
import { scoreName } from './columns'
import { useProductMessages } from './messages'

/** Chooses a ProductTable's columns. `hidden` is the one that was taken away, if one was. */
export function ColumnPicker({
  columns,
  onChange,
}: {
  columns: string[]
  onChange: (columns: string[], hidden?: string) => void
}) {
  const t = useProductMessages()
  const { key, title } = useCatalogue()
  const toggle = (name: string) => {
    const tags = columns.filter((column) => column !== scoreName && column !== name)
    // The key always shows, so it can stand for a choice of none.
    if (columns.includes(name)) onChange(tags.length ? tags : [key], name)
    else onChange([...tags, name])
  }
  return (
    <TagPicker
      ticked={columns}
      only={(tag) => tag.name !== key && tag.name !== title}
      onPick={(tag) => toggle(tag.name)}
      button={{ type: 'text', icon: <TableOutlined aria-hidden /> }}
    >
      {t.columns}
    </TagPicker>
  )
}
