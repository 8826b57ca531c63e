import { useMutation } from '@tanstack/react-query'
import { Input } from 'antd'
import { useState, type ReactNode } from 'react'
import { FormDialog } from '../kit/Dialog'
import { Notice } from './Notice'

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
  const [words, setWords] = useState('')
  const acting = useMutation({ mutationFn: (fields: FormData) => act(words.trim(), fields), onSuccess: onClose })
  return (
    <FormDialog
      title={title}
      ok={ok}
      danger={danger}
      disabled={note?.required && !words.trim()}
      pending={acting.isPending}
      onSubmit={acting.mutate}
      onCancel={onClose}
    >
      {children}
      {note && (
        <label className="field">
          {note.label}
          <Input maxLength={500} value={words} onChange={(event) => setWords(event.target.value)} />
        </label>
      )}
      {acting.error && <Notice tone="bad">{acting.error.message}</Notice>}
    </FormDialog>
  )
}
