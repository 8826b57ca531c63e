import { useMutation } from '@tanstack/react-query'
import { Button, type ButtonProps } from 'antd'
import { useState, type ReactNode } from 'react'
import { queries } from '../api/client'
import { FormDialog } from './Dialog'

/** What a form's inputs hold, by their names. */
export interface Answers {
  text: (name: string) => string
  list: (name: string) => string[]
  ticked: (name: string) => boolean
}

interface Props {
  /** The button's text, which also confirms unless `ok` does. */
  label: string
  title: string
  ok?: string
  danger?: boolean
  button?: ButtonProps
  /** If it fails, the dialog stays open and says why. If not, all that is on screen is loaded again. */
  act: (answers: Answers) => Promise<unknown>
  children?: ReactNode
}

/** A button that asks before it acts: for consent, or for what the inputs among its children take. */
export function Ask({ button, ...props }: Props) {
  const [open, setOpen] = useState(false)
  return (
    <>
      <Button aria-haspopup="dialog" onClick={() => setOpen(true)} {...button}>
        {button?.icon && button['aria-label'] ? undefined : props.label}
      </Button>
      {open && <Question {...props} close={() => setOpen(false)} />}
    </>
  )
}

function Question({ label, title, ok, danger, children, close, ...now }: Omit<Props, 'button'> & { close: () => void }) {
  // A list may refresh behind the dialog, which must still be about the row that it was opened for.
  const [subject] = useState({ title, act: now.act, children })
  const acting = useMutation({
    gcTime: 0, // it may hold a password
    mutationFn: (fields: FormData) =>
      subject.act({
        text: (name) => String(fields.get(name) ?? ''),
        list: (name) => fields.getAll(name).map(String),
        ticked: (name) => fields.has(name),
      }),
    onSuccess: () => {
      close()
      void queries.invalidateQueries()
    },
  })
  return (
    <FormDialog
      title={subject.title}
      ok={ok ?? label}
      danger={danger}
      pending={acting.isPending}
      onSubmit={acting.mutate}
      onCancel={close}
    >
      {subject.children}
      {acting.error && (
        <p role="alert" className="bad">
          {acting.error.message}
        </p>
      )}
    </FormDialog>
  )
}
