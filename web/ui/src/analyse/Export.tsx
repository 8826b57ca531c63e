import { DownloadOutlined } from '@ant-design/icons'
import { useMutation } from '@tanstack/react-query'
import { App, Button } from 'antd'
import { api, download } from '../api/client'
import { Menu } from '../kit/Menu'
import { useAnalyseMessages } from './messages'
import { toQuery, type Props } from './state'

const formats = { csv: 'CSV', xlsx: 'Excel', jsonl: 'JSON Lines' }

export function Export({ state, subject, name }: Props & { name?: string }) {
  const t = useAnalyseMessages()
  const { message } = App.useApp()
  const exporting = useMutation({
    mutationFn: (format: keyof typeof formats) => {
      const body = { ...toQuery(state, subject), limit: undefined } // every group, not only those on screen
      return download(
        `${name ?? state.source}.${format}`,
        api.POST('/api/v1/query/export', { params: { query: { format } }, body, parseAs: 'blob' }),
      )
    },
    onError: (error) => void message.error(error.message),
  })
  const items = (['csv', 'xlsx', 'jsonl'] as const).map((key) => ({
    key,
    label: formats[key],
    onClick: () => exporting.mutate(key),
  }))
  return (
    <Menu items={items}>
      <Button icon={<DownloadOutlined aria-hidden />} loading={exporting.isPending}>
        {t.export}
      </Button>
    </Menu>
  )
}
