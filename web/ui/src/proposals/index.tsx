import { Route, Routes } from 'react-router'
import { Page } from '../kit/layout'
import { Calls } from './Calls'
import { Invitation } from './Invitation'
import { useProposalMessages } from './messages'

/** All that a merchant sees. Nothing here may read the catalogue or a pool. */
export default function Proposals() {
  const t = useProposalMessages()
  const list = (
    <Page title={t.title} about={t.about}>
      <Calls to={(pool) => `/proposals/${encodeURIComponent(pool)}`} />
    </Page>
  )
  return (
    <Routes>
      <Route index element={list} />
      <Route path=":name" element={<Invitation />} />
      <Route path="*" element={list} />
    </Routes>
  )
}
