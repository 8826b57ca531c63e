import { useAppMessages } from '../app/messages'
import { Page } from '../kit/layout'

export default function Pools() {
  return <Page title={useAppMessages().screens.pools} />
}
