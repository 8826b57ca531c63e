import type { Schemas } from '../api/client'
import { useFormat } from '../kit/format'
import { Badge, Card } from '../kit/layout'
import { Listing } from '../kit/Listing'
import { useOperateMessages } from './messages'
import { Trouble, When } from './pieces'
import { useUnits } from './units'

/** In seconds. Engines take updates in batches, so a healthy one is nearly always a little behind. */
const usualLag = 5

/** How far each engine is behind the live updates. */
export function Lag({ engines }: { engines: Schemas['EngineLag'][] }) {
  const [t, format, units] = [useOperateMessages().lag, useFormat(), useUnits()]
  return (
    <Card title={t.title} actions={<span className="muted small">{t.about}</span>} flush>
      <Listing
        label={t.title}
        rows={engines}
        columns={[
          { title: t.engine, cell: ({ engine }) => <b>{t.engines[engine]}</b> },
          {
            title: t.state,
            cell: ({ failing, lag_updates, lag_seconds }) => (
              <Badge tone={failing ? 'bad' : lag_seconds > usualLag ? 'accent' : 'good'}>
                {failing ? t.failing : lag_seconds > usualLag ? t.catchingUp : lag_updates ? t.keepingUp : t.current}
              </Badge>
            ),
          },
          { title: t.behind, kind: 'figure', cell: (engine) => format.count(engine.lag_updates) },
          { title: t.lag, kind: 'figure', cell: (engine) => units.duration(engine.lag_seconds) },
          { title: t.repairs, kind: 'figure', cell: (engine) => <Trouble count={engine.repairs} /> },
          { title: t.checked, kind: 'figure', cell: (engine) => <When time={engine.checked} /> },
        ]}
      />
    </Card>
  )
}
