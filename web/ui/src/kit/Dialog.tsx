import { Modal, type ModalProps } from 'antd'
import { useEffect, useId, useRef, type ReactNode } from 'react'

/** A modal dialog, open for as long as it is rendered. The focus starts in its first text field, if it has one. */
export function Dialog({ children, ...props }: Omit<ModalProps, 'open'>) {
  return (
    <Modal open {...props}>
      <Content>{children}</Content>
    </Modal>
  )
}

interface FormProps {
  title: string
  width?: number
  ok: string
  danger?: boolean
  disabled?: boolean
  /** While it is, the form cannot be sent again. */
  pending: boolean
  onSubmit: (fields: FormData) => void
  onCancel: () => void
  children: ReactNode
}

/** A dialog whose OK button sends the inputs among its children. */
export function FormDialog({ ok, width = 480, danger, disabled, pending, onSubmit, children, ...props }: FormProps) {
  const form = useId()
  return (
    <Dialog {...props} width={width} okText={ok} okButtonProps={{ htmlType: 'submit', form, danger, disabled, loading: pending }}>
      <form
        id={form}
        className="stack"
        onSubmit={(event) => {
          event.preventDefault()
          event.stopPropagation() // React would pass it on to a form that the dialog was opened from
          if (!pending) onSubmit(new FormData(event.currentTarget))
        }}
      >
        {children}
      </form>
    </Dialog>
  )
}

// `autoFocus` comes too early, before the dialog is in the page.
function Content({ children }: { children: ReactNode }) {
  const box = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const fields = box.current?.querySelectorAll<HTMLInputElement>('textarea, input:not([type=radio], [type=checkbox], [hidden])')
    Array.from(fields ?? [])
      .find((field) => !field.readOnly && !field.disabled)
      ?.focus()
  }, [])
  return <div ref={box}>{children}</div>
}
