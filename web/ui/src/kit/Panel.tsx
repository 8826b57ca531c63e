import { Button, Popover, type ButtonProps } from 'antd'
import { useRef, useState, type ReactNode } from 'react'
import { closeOnLeaving } from './focus'

interface Props {
  label: string
  /** In place of the label, on the button. */
  text?: string
  button?: ButtonProps
  width: number
  children: (close: () => void) => ReactNode
}

/** A button that opens a few controls below it. The focus moves in, and Escape or Tab brings it back. */
export function Panel({ label, text, button, width, children }: Props) {
  const [open, setOpen] = useState(false)
  const [trigger, setTrigger] = useState<HTMLElement | null>(null)
  const panel = useRef<HTMLDivElement>(null)
  const close = () => {
    setOpen(false)
    trigger?.focus()
  }
  const content = (
    <div
      ref={panel}
      className="stack panel"
      style={{ width }}
      role="dialog"
      aria-label={label}
      tabIndex={-1}
      onKeyDown={(event) => closeOnLeaving(event, close)}
    >
      {children(close)}
    </div>
  )
  return (
    <Popover
      afterOpenChange={(open) => open && panel.current?.focus({ preventScroll: true })}
      open={open}
      onOpenChange={setOpen}
      trigger="click"
      placement="bottomRight"
      arrow={false}
      destroyOnHidden
      content={content}
    >
      <Button ref={setTrigger} aria-haspopup="dialog" aria-expanded={open} {...button}>
        {text ?? label}
      </Button>
    </Popover>
  )
}
