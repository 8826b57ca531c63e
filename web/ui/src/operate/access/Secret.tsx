import { Button, Typography } from 'antd'
import { useState } from 'react'
import { Dialog } from '../../kit/Dialog'
import { useAccessMessages } from './messages'

/** A dialog for a secret that the server gives only once, and the function that opens it. */
export function useSecret() {
  const t = useAccessMessages().secret
  const [shown, setShown] = useState<{ title: string; secret?: string }>()
  const close = () => setShown(undefined)
  const done = (
    <Button type="primary" onClick={close}>
      {t.done}
    </Button>
  )
  const dialog = shown?.secret && (
    <Dialog title={shown.title} width={560} mask={{ closable: false }} onCancel={close} footer={done}>
      <div className="stack">
        <p>{t.once}</p>
        <div className="row">
          <pre className="grow">{shown.secret}</pre>
          <Typography.Text copyable={{ text: shown.secret }} />
        </div>
      </div>
    </Dialog>
  )
  return [dialog, (title: string, secret?: string) => setShown({ title, secret })] as const
}
