import { QueryClientProvider, useQuery } from '@tanstack/react-query'
import { BrowserRouter } from 'react-router'
import { queries } from '../api/client'
import { Failure, Loading } from '../kit/states'
import { findMe, followLink, MeContext } from './session'
import { Shell } from './Shell'
import { SignIn } from './SignIn'
import { Themed } from './Themed'

const linkFollowed = followLink()

export function Root() {
  return (
    <QueryClientProvider client={queries}>
      <Themed>
        <BrowserRouter>
          <Gate />
        </BrowserRouter>
      </Themed>
    </QueryClientProvider>
  )
}

function Gate() {
  const { data, error, refetch } = useQuery({
    queryKey: ['me'],
    queryFn: async () => ({ refusal: await linkFollowed, me: await findMe() }),
  })
  if (!data) return <main>{error ? <Failure error={error} retry={refetch} /> : <Loading />}</main>
  if (!data.me) return <SignIn refusal={data.refusal} />
  return (
    <MeContext value={data.me}>
      <Shell />
    </MeContext>
  )
}
