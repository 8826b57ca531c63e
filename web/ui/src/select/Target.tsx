import { AimOutlined } from '@ant-design/icons'
import { useMutation } from '@tanstack/react-query'
import { Button, Input, Segmented } from 'antd'
import { memo, useState } from 'react'
import { api, ask } from '../api/client'
import { useFormat } from '../kit/format'
import { Panel } from '../kit/Panel'
import { isDated, isNumeric } from '../tags/catalogue'
import { TagPicker } from '../tags/TagPicker'
import { useSelectMessages } from './messages'
import { ruleNow, type Change } from './state'

/** Finds the threshold of a tag at which the rule selects a wanted number of products. */
export const Target = memo(function Target({ change }: { change: Change }) {
  const t = useSelectMessages().target
  return (
    <Panel label={t.button} width={340} button={{ type: 'link', size: 'small', icon: <AimOutlined aria-hidden /> }}>
      {(close) => (
        <TargetForm
          onUse={(rule) => {
            change({ rule })
            close()
          }}
        />
      )}
    </Panel>
  )
})

function TargetForm({ onUse }: { onUse: (rule: string) => void }) {
  const t = useSelectMessages().target
  const format = useFormat()
  const [count, setCount] = useState('')
  const [tag, setTag] = useState<string>()
  const [keep, setKeep] = useState<'highest' | 'lowest'>('highest')
  const { data, error, isPending, mutate } = useMutation({
    mutationFn: () => ask(api.POST('/api/v1/target', { body: { rule: ruleNow(), count: Number(count), tag, keep } })),
  })
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault()
        mutate()
      }}
    >
      <label className="field">
        {t.count}
        <Input type="number" min={1} required value={count} onChange={(event) => setCount(event.target.value)} />
      </label>
      <div className="field">
        {t.by}
        <div className="row">
          <Segmented
            aria-label={t.by}
            value={keep}
            options={(['highest', 'lowest'] as const).map((value) => ({ value, label: t.keep[value] }))}
            onChange={setKeep}
          />
          <TagPicker
            value={tag}
            button={{ style: { flex: 1, minWidth: 0 } }}
            only={(tag) => isNumeric(tag) || isDated(tag)}
            onPick={(tag) => setTag(tag.name)}
          />
        </div>
      </div>
      <Button htmlType="submit" disabled={!tag} loading={isPending}>
        {t.find}
      </Button>
      {error && (
        <p role="alert" className="bad">
          {error.message}
        </p>
      )}
      {[data, data?.alternative].map(
        (found, i) =>
          found && (
            <div className="row" key={i}>
              <pre className="grow">{found.condition}</pre>
              <Button type={i ? 'default' : 'primary'} onClick={() => onUse(found.rule)}>
                {t.use(format.count(found.count))}
              </Button>
            </div>
          ),
      )}
    </form>
  )
}
