import { useAppMessages } from '../app/messages'
import { Page } from '../kit/layout'

export default function Proposals() {
  return <Page title={useAppMessages().screens.proposals} />
}
