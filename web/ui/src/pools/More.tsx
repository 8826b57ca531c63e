import { Button } from 'antd'
import { usePoolMessages } from './messages'

/** The button under a list that loads its next page. */
export function More({ query }: { query: { isFetchingNextPage: boolean; fetchNextPage: () => unknown } }) {
  return (
    <div className="pool-more">
      <Button type="link" loading={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
        {usePoolMessages().showMore}
      </Button>
    </div>
  )
}
