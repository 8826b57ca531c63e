import { DownloadOutlined } from '@ant-design/icons'
import { useMutation } from '@tanstack/react-query'
import { App, Button } from 'antd'
import { useRef, type ReactNode } from 'react'
import { Menu } from '../kit/Menu'
import { usePoolMessages } from './messages'

const formatNames = { csv: 'CSV', tsv: 'TSV', xlsx: 'Excel', jsonl: 'JSON Lines', parquet: 'Parquet' }

export function DownloadMenu<Format extends keyof typeof formatNames>(props: {
  label?: string
  formats: Format[]
  disabled?: boolean
  save: (format: Format) => Promise<void>
}) {
  const t = usePoolMessages()
  const { message } = App.useApp()
  const saving = useMutation({ mutationFn: props.save, onError: (error) => void message.error(error.message) })
  const items = props.formats.map((key) => ({ key, label: formatNames[key], onClick: () => saving.mutate(key) }))
  return (
    <Menu items={items} disabled={props.disabled}>
      <Button icon={<DownloadOutlined aria-hidden />} loading={saving.isPending}>
        {props.label ?? t.export}
      </Button>
    </Menu>
  )
}

export function FileButton(props: { icon: ReactNode; loading: boolean; onFile: (file: File) => void; children: string }) {
  const input = useRef<HTMLInputElement>(null)
  return (
    <>
      <Button icon={props.icon} loading={props.loading} onClick={() => input.current?.click()}>
        {props.children}
      </Button>
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) props.onFile(target.files[0])
          target.value = '' // so that the same file can be chosen again, once it is mended
        }}
      />
    </>
  )
}

/** The options of a call whose body is a file. */
export const fileBody = (file: File) => ({
  body: '',
  bodySerializer: () => file,
  headers: { 'Content-Type': 'application/octet-stream' },
})
