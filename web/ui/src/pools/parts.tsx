import { DownloadOutlined } from '@ant-design/icons'
import { useMutation } from '@tanstack/react-query'
import { App, Button, Dropdown, Input, Modal } from 'antd'
import { useId, useRef, useState, type ReactNode } from 'react'
import { useFormat } from '../kit/format'
import { usePoolMessages } from './messages'
import './pools.css'

/** Something that the user should know before they go on. */
export function Notice(props: { tone: 'accent' | 'good' | 'warn' | 'bad'; children: ReactNode; actions?: ReactNode }) {
  return (
    <div className={`pool-notice ${props.tone}`} role={props.tone === 'bad' ? 'alert' : 'status'}>
      <div className="grow">{props.children}</div>
      {props.actions && <div className="row">{props.actions}</div>}
    </div>
  )
}

export function Figure({ label, tone, children }: { label: string; tone?: string; children: ReactNode }) {
  return (
    <div className="pool-figure" role="group" aria-label={label}>
      <span className="muted small">{label}</span>
      <b className={`figure ${tone ?? ''}`}>{children}</b>
    </div>
  )
}

export function Turnover({ joined, left }: { joined: number; left: number }) {
  const format = useFormat()
  return (
    <span className="figure">
      <span className={joined ? 'good' : 'muted'}>+{format.count(joined)}</span>{' '}
      <span className={left ? 'bad' : 'muted'}>−{format.count(left)}</span>
    </span>
  )
}

/** The first few of a list that may be very long. */
export const some = (list: string[], most = 10) => list.slice(0, most).join(', ') + (list.length > most ? '…' : '')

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
    <Dropdown trigger={['click']} menu={{ items }} disabled={props.disabled} autoFocus>
      <Button icon={<DownloadOutlined aria-hidden />} loading={saving.isPending}>
        {props.label ?? t.export}
      </Button>
    </Dropdown>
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

interface AskProps {
  title: string
  ok: string
  danger?: boolean
  /** Asks for some words too. */
  note?: { label: string; required?: boolean }
  act: (note: string, fields: FormData) => Promise<unknown>
  onClose: () => void
  children?: ReactNode
}

/** A dialog that asks before it acts, and stays open with the reason if the server refuses. */
export function Ask({ title, ok, danger, note, act, onClose, children }: AskProps) {
  const form = useId()
  const [words, setWords] = useState('')
  const acting = useMutation({ mutationFn: (fields: FormData) => act(words.trim(), fields), onSuccess: onClose })
  return (
    <Modal
      open
      title={title}
      width={480}
      onCancel={onClose}
      okText={ok}
      okButtonProps={{ htmlType: 'submit', form, danger, loading: acting.isPending, disabled: note?.required && !words.trim() }}
    >
      <form
        id={form}
        className="stack"
        onSubmit={(event) => {
          event.preventDefault()
          if (!acting.isPending) acting.mutate(new FormData(event.currentTarget))
        }}
      >
        {children}
        {note && (
          <label className="field">
            {note.label}
            <Input autoFocus maxLength={500} value={words} onChange={(event) => setWords(event.target.value)} />
          </label>
        )}
        {acting.error && <Notice tone="bad">{acting.error.message}</Notice>}
      </form>
    </Modal>
  )
}

/** Links to the parts of a screen. */
export function TabBar({ label, children }: { label: string; children: ReactNode }) {
  return (
    <nav className="pool-tabs" aria-label={label}>
      {children}
    </nav>
  )
}
