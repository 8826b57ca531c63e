import { ArrowUpOutlined, UploadOutlined } from '@ant-design/icons'
import { useMutation } from '@tanstack/react-query'
import { App, Button, Input, Pagination } from 'antd'
import { useState } from 'react'
import { api, ask } from '../../api/client'
import { useFormat } from '../../kit/format'
import { Badge, Card } from '../../kit/layout'
import { keysIn, marked } from '../../products/keys'
import { Remove } from '../../products/Order'
import { useTitles } from '../members/items'
import { FileButton, fileBody } from '../files'
import { Notice, some } from '../Notice'
import { about, refresh, type Pool } from '../pool'
import { useReviewMessages } from '../review/messages'
import type { Fields, Part } from './edits'
import { useEditorMessages } from './messages'

const pageSize = 8

export const marksOf = (fields: Fields) => ({ pin: fields.include ?? [], block: fields.exclude ?? [] })

interface Props extends Part {
  list: 'include' | 'exclude'
  pool: Pool
  /** The version that is being edited. */
  version: number
  unknown: string[]
  onSaved: (pool: Pool) => Promise<void>
}

/** The pinned or the blocked keys. */
export function Keys({ fields, set, list, pool, version, unknown, onSaved }: Props) {
  const t = useEditorMessages()
  const title = useReviewMessages().fields[list]
  const format = useFormat()
  const { message } = App.useApp()
  const [text, setText] = useState('')
  const [asked, setPage] = useState(1)
  const keys = fields[list] ?? []
  const page = Math.min(asked, Math.max(1, Math.ceil(keys.length / pageSize)))
  const first = (page - 1) * pageSize
  const shown = keys.slice(first, first + pageSize)
  const titleOf = useTitles(shown)
  const mark = (keys: string[], as: 'pin' | 'block' | 'neither') => {
    const { pin, block } = marked(marksOf(fields), keys, as)
    set({ include: pin, exclude: block })
  }
  const add = () => {
    mark(keysIn(text), list === 'include' ? 'pin' : 'block')
    setText('')
  }
  const uploading = useMutation({
    mutationFn: async (file: File) => {
      const { headers, ...body } = fileBody(file)
      const options = {
        ...about(pool.name, { mode: 'add', note: file.name }),
        ...body,
        headers: { ...headers, 'If-Match': `"${version}"` },
      }
      const saved = await ask(api.POST(`/api/v1/pools/{name}/${list}`, options))
      await onSaved(saved)
      void message.success(t.keys.uploaded(format.count((saved[list]?.length ?? 0) - (pool[list]?.length ?? 0)), saved.version))
    },
    onError: refresh,
  })
  const actions = keys.length > 0 && (
    <>
      <Badge>{format.count(keys.length)}</Badge>
      <Button type="link" size="small" onClick={() => set({ [list]: [] })}>
        {t.keys.clear}
      </Button>
    </>
  )
  return (
    <Card title={title} actions={actions}>
      <div className="stack">
        <p className="pool-hint">{t.keys[list]}</p>
        {shown.length > 0 && (
          <div>
            {shown.map((key, i) => (
              <div className="row" key={key}>
                <span className="clip grow">
                  {key} <span className="muted">{titleOf(key)}</span>
                </span>
                {list === 'include' && first + i > 0 && (
                  <Button
                    type="text"
                    size="small"
                    aria-label={t.keys.up(key)}
                    icon={<ArrowUpOutlined />}
                    onClick={() => set({ include: keys.toSpliced(first + i, 1).toSpliced(first + i - 1, 0, key) })}
                  />
                )}
                <Remove label={key} onClick={() => mark([key], 'neither')} />
              </div>
            ))}
          </div>
        )}
        <Pagination
          simple={{ readOnly: true }}
          size="small"
          hideOnSinglePage
          showSizeChanger={false}
          current={page}
          pageSize={pageSize}
          total={keys.length}
          onChange={setPage}
        />
        {unknown.length > 0 && <p className="warn small">{t.keys.unknown(format.count(unknown.length), some(unknown))}</p>}
        <div className="row">
          <Input.TextArea
            autoSize={{ maxRows: 4 }}
            aria-label={t.keys.type}
            placeholder={t.keys.type}
            value={text}
            onChange={(event) => setText(event.target.value)}
            onPressEnter={(event) => {
              if (event.shiftKey || event.nativeEvent.isComposing) return
              event.preventDefault()
              add()
            }}
          />
          <Button disabled={!text.trim()} onClick={add}>
            {t.keys.add}
          </Button>
          <FileButton icon={<UploadOutlined aria-hidden />} loading={uploading.isPending} onFile={uploading.mutate}>
            {t.keys.upload}
          </FileButton>
        </div>
        {uploading.error && <Notice tone="bad">{uploading.error.message}</Notice>}
      </div>
    </Card>
  )
}
