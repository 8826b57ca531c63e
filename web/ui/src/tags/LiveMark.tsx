import { Badge } from '../kit/layout'
import type { Tag } from './catalogue'
import { useTagMessages } from './messages'

export function LiveMark({ tag }: { tag?: Tag }) {
  const t = useTagMessages()
  if (!tag?.live) return null
  return (
    <span title={t.liveMeans}>
      <Badge tone="good">{t.live}</Badge>
    </span>
  )
}
