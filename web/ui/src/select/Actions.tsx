import { BulbOutlined, DownloadOutlined, SnippetsOutlined } from '@ant-design/icons'
import { useMutation } from '@tanstack/react-query'
import { App, Button } from 'antd'
import { lazy, memo, Suspense, useState } from 'react'
import { api, download } from '../api/client'
import { useCan } from '../app/session'
import { Menu } from '../kit/Menu'
import { columnsOf, testedTags } from '../products/columns'
import { useCatalogue } from '../tags/catalogue'
import { useSelectMessages } from './messages'
import { ruleNow, withMarks, type Props } from './state'

const dialogs = {
  paste: lazy(() => import('./PasteKeys')),
  similar: lazy(() => import('./Similar')),
  save: lazy(() => import('./SavePool')),
}

export type DialogProps = Omit<Props, 'rule'> & { onClose: () => void }

/** While the editor shows a fault, the rule in the address is not the one on screen, and is neither saved nor exported. */
export const Actions = memo(function Actions({ state, change, faulty }: Omit<Props, 'rule'> & { faulty: boolean }) {
  const t = useSelectMessages()
  const catalogue = useCatalogue()
  const { message } = App.useApp()
  const [open, setOpen] = useState<keyof typeof dialogs>()
  const Dialog = open && dialogs[open]
  const exporting = useMutation({
    mutationFn: async (format: keyof typeof t.export.formats) => {
      const { key, title, day } = catalogue
      const columns = [key, title ?? key, ...columnsOf(catalogue, await testedTags(ruleNow()), state)]
      const body = { rule: await withMarks(ruleNow(), key, state), columns, sort: state.sort, score: state.score }
      await download(
        `selection-${day}.${format}`,
        api.POST('/api/v1/select/export', { params: { query: { format } }, body, parseAs: 'blob' }),
      )
    },
    onError: (error) => void message.error(error.message),
  })
  const formats = (['csv', 'xlsx', 'jsonl'] as const).map((key) => ({
    key,
    label: t.export.formats[key],
    onClick: () => exporting.mutate(key),
  }))
  return (
    <>
      <Button icon={<SnippetsOutlined aria-hidden />} onClick={() => setOpen('paste')}>
        {t.paste.button}
      </Button>
      <Button icon={<BulbOutlined aria-hidden />} onClick={() => setOpen('similar')}>
        {t.similar.button}
      </Button>
      <Menu items={formats} disabled={faulty}>
        <Button icon={<DownloadOutlined aria-hidden />} loading={exporting.isPending}>
          {t.export.button}
        </Button>
      </Menu>
      {useCan('pools:edit') && (
        <Button type="primary" disabled={faulty} onClick={() => setOpen('save')}>
          {t.save.button}
        </Button>
      )}
      <Suspense>{Dialog && <Dialog state={state} change={change} onClose={() => setOpen(undefined)} />}</Suspense>
    </>
  )
})
