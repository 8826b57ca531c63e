import { useMutation, useQuery } from '@tanstack/react-query'
import { Button, Input, Segmented, Select } from 'antd'
import { useState } from 'react'
import { api, ask } from '../api/client'
import { Dialog } from '../kit/Dialog'
import { useFormat } from '../kit/format'
import { withIdentity } from '../products/pages'
import { keysIn } from '../products/keys'
import { MarkBadge, MarkButtons } from '../products/MarkButtons'
import { ProductTable } from '../products/ProductTable'
import { useCatalogue } from '../tags/catalogue'
import type { DialogProps } from './Actions'
import { useSelectMessages } from './messages'

/** Finds a rule for what some examples share, and the products most like them. */
export default function Similar({ state, change, onClose }: DialogProps) {
  const { similar: t, paste } = useSelectMessages()
  const format = useFormat()
  const catalogue = useCatalogue()
  const [source, setSource] = useState<'keys' | 'pool'>('keys')
  const [text, setText] = useState(state.pin.join('\n'))
  const [pool, setPool] = useState<string>()
  const pools = useQuery({
    queryKey: ['pools', 'names'],
    queryFn: () => ask(api.GET('/api/v1/pools')),
    enabled: source === 'pool',
  })
  const examples = source === 'pool' ? { pool } : { keys: keysIn(text) }
  const columns = catalogue.category.slice(-1)
  const { data, error, isPending, mutate } = useMutation({
    mutationFn: () => ask(api.POST('/api/v1/similar', { body: { ...examples, columns: withIdentity(catalogue, columns) } })),
  })
  return (
    <Dialog title={t.button} width={680} style={{ top: 48 }} onCancel={onClose} footer={null}>
      <div className="stack">
        <Segmented
          className="adding"
          aria-label={t.examples}
          value={source}
          options={(['keys', 'pool'] as const).map((value) => ({ value, label: t.sources[value] }))}
          onChange={setSource}
        />
        {source === 'keys' ? (
          <label className="field">
            {paste.label(catalogue.label(catalogue.key))}
            <Input.TextArea rows={3} value={text} onChange={(event) => setText(event.target.value)} />
          </label>
        ) : (
          <Select
            aria-label={t.sources.pool}
            placeholder={t.sources.pool}
            showSearch
            value={pool}
            options={pools.data?.pools?.flatMap(({ name, published }) => (published ? { value: name } : []))}
            onChange={setPool}
          />
        )}
        <Button
          className="adding"
          type={data ? 'default' : 'primary'}
          loading={isPending}
          disabled={!examples.pool && !examples.keys?.length}
          onClick={() => mutate()}
        >
          {t.find}
        </Button>
        {error && (
          <p role="alert" className="bad">
            {error.message}
          </p>
        )}
        {!!data?.unknown?.length && (
          <p className="warn">
            {paste.unknown} {data.unknown.slice(0, 20).join(', ')}
          </p>
        )}
        {data?.rule === '' && <p>{t.nothing}</p>}
        {data?.rule && (
          <>
            <pre>{data.rule}</pre>
            <div className="row">
              <div className="grow">
                <p>{t.fit(format.percent(data.coverage), format.count(data.count), format.compact(data.lift))}</p>
                {data.tentative && <p className="warn">{t.tentative}</p>}
              </div>
              <Button
                type="primary"
                onClick={() => {
                  change({ rule: data.rule })
                  onClose()
                }}
              >
                {t.use}
              </Button>
            </div>
          </>
        )}
        {!!data?.items?.length && (
          <>
            <h3>{t.closest}</h3>
            <ProductTable
              items={data.items.map(({ key, tags, similarity }) => ({ key, tags: { ...tags, _score: similarity } }))}
              columns={[...columns, '_score']}
              height={264}
              mark={({ key }) => <MarkBadge product={key} state={state} />}
              actions={({ key }) => <MarkButtons product={key} state={state} change={change} />}
            />
          </>
        )}
      </div>
    </Dialog>
  )
}
