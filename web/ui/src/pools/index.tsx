import { Route, Routes } from 'react-router'
import { WithCatalogue } from '../tags/WithCatalogue'
import { Home } from './Home'
import { PoolPage } from './PoolPage'
import './pools.css'

export default function Pools() {
  return (
    <WithCatalogue>
      <Routes>
        <Route index element={<Home />} />
        <Route path=":name/:tab?" element={<PoolPage />} />
      </Routes>
    </WithCatalogue>
  )
}
