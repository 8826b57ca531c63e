import { Badge } from '../../kit/layout'
import { Meter } from '../../kit/Listing'
import { useUnits } from '../units'
import { useBuildMessages } from './messages'
import { secondsOf, stepsOf, type Report } from './report'

export function Stages({ build }: { build: Report }) {
  const [t, units] = [useBuildMessages(), useUnits()]
  const names: Record<string, string> = t.stages
  return (
    <div className="stack">
      <ol className="stages" aria-label={t.progress}>
        {stepsOf(build).map(({ name, state, seconds }) => (
          <li key={name} className={state} aria-current={state === 'running' ? 'step' : undefined}>
            <div>{names[name] ?? name}</div>
            <div className={seconds === undefined && state !== 'failed' ? 'unseen' : 'figure'}>
              {seconds === undefined ? t.steps[state] : units.duration(seconds)}
            </div>
          </li>
        ))}
      </ol>
      {build.state === 'running' && (
        <p className="muted figure clip">
          {[units.duration(Math.ceil(secondsOf(build))), build.progress].filter(Boolean).join(' · ')}{' '}
          {!!build.fraction && <Meter share={build.fraction} />}
        </p>
      )}
    </div>
  )
}

const tones = {
  serving: 'good',
  running: 'accent',
  held: 'warn',
  failed: 'bad',
  published: undefined,
  rolledBack: undefined,
  expired: undefined,
} as const

export function State({ build }: { build: Report }) {
  const state = build.serving ? 'serving' : build.rolled_back ? 'rolledBack' : build.expired ? 'expired' : build.state
  return <Badge tone={tones[state]}>{useBuildMessages().states[state]}</Badge>
}
