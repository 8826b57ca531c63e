import { Modal, type ModalProps } from 'antd'
import { useEffect, useRef, type ReactNode } from 'react'

/** A modal dialog, open for as long as it is rendered. The focus starts in its first text field, if it has one. */
export function Dialog({ children, ...props }: Omit<ModalProps, 'open'>) {
  return (
    <Modal open {...props}>
      <Content>{children}</Content>
    </Modal>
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
