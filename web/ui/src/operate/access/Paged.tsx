import type { InfiniteData, UseInfiniteQueryResult } from '@tanstack/react-query'
import { Button } from 'antd'
import type { ReactNode } from 'react'
import { Failure, Loading } from '../../kit/states'
import { useAccessMessages } from './messages'

/** The pages of a log that are loaded, and a button for the next. */
export function Paged<T>({
  query,
  children,
}: {
  query: UseInfiniteQueryResult<InfiniteData<T>>
  children: (pages: T[]) => ReactNode
}) {
  const t = useAccessMessages()
  if (query.error) return <Failure error={query.error} retry={query.refetch} />
  if (!query.data) return <Loading />
  return (
    <>
      {children(query.data.pages)}
      {query.hasNextPage && (
        <Button
          type="link"
          block
          className="listing-more"
          loading={query.isFetchingNextPage}
          onClick={() => query.fetchNextPage()}
        >
          {t.older}
        </Button>
      )}
    </>
  )
}
