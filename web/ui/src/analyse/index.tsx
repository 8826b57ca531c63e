import { useAppMessages } from '../app/messages'
import { Page } from '../kit/layout'

export default function Analyse() {
  return <Page title={useAppMessages().screens.analyse} />
}
