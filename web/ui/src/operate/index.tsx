import { useAppMessages } from '../app/messages'
import { Page } from '../kit/layout'

export default function Operate() {
  return <Page title={useAppMessages().screens.operate} />
}
