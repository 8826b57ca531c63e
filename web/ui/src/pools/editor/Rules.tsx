import { Button } from 'antd'
import { useEffect, useState } from 'react'
import { Card } from '../../kit/layout'
import { useCount } from '../../products/count'
import { adding } from '../../products/Order'
import { RuleEditor } from '../../rule/RuleEditor'
import { useCatalogue } from '../../tags/catalogue'
import { useReviewMessages } from '../review/messages'
import type { Part } from './edits'
import { useEditorMessages } from './messages'

/** The rule that chooses members, and the one that binds them all. */
export function Rules({ fields, set, onFault }: Part & { onFault: (faulty: boolean) => void }) {
  const t = useEditorMessages()
  const labels = useReviewMessages().fields
  const [requiring, setRequiring] = useState(false)
  const [ruleFaulty, setRuleFaulty] = useState(false)
  const [requireFaulty, setRequireFaulty] = useState(false)
  useEffect(() => onFault(ruleFaulty || requireFaulty), [onFault, ruleFaulty, requireFaulty])
  return (
    <>
      <Card title={labels.rule}>
        <Counted value={fields.rule ?? ''} onChange={(rule) => set({ rule })} onFault={setRuleFaulty} />
      </Card>
      <Card title={labels.require}>
        <div className="stack">
          <p className="pool-hint">{t.requireAbout}</p>
          {requiring || fields.require ? (
            <Counted
              value={fields.require ?? ''}
              onChange={(require) => {
                setRequiring(true)
                set({ require })
              }}
              onFault={setRequireFaulty}
            />
          ) : (
            <Button {...adding} onClick={() => setRequiring(true)}>
              {t.addRequire}
            </Button>
          )}
        </div>
      </Card>
    </>
  )
}

function Counted(props: { value: string; onChange: (rule: string) => void; onFault: (faulty: boolean) => void }) {
  const { products } = useCatalogue()
  const { data } = useCount({ rule: props.value })
  return <RuleEditor {...props} funnel={data && { total: products, counts: data.funnel?.map((step) => step.count) ?? [] }} />
}
