import type { Schemas } from '../api/client'
import { useFormat } from '../kit/format'
import { useOperateMessages } from './messages'
import { Facts, Notice } from './pieces'

export function Kafka({ status }: { status: Schemas['KafkaStatus'] }) {
  const [t, format] = [useOperateMessages().kafka, useFormat()]
  return (
    <div className="stack">
      <Notice tone="bad" title={t.failing} lines={[status.error]} />
      <Facts
        of={[
          [t.topic, status.topic],
          [t.group, status.group],
          [t.records, format.count(status.records)],
          [t.behind, format.count(status.behind)],
        ]}
      />
    </div>
  )
}
