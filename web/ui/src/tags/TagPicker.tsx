import { CheckOutlined, DownOutlined, SearchOutlined } from '@ant-design/icons'
import { Button, Input, Popover, type ButtonProps } from 'antd'
import { Fragment, useEffect, useId, useLayoutEffect, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react'
import { closeOnLeaving } from '../kit/focus'
import { useFormat } from '../kit/format'
import { stored } from '../kit/stored'
import { labelOf, useCatalogue, type Tag } from './catalogue'
import { LiveMark } from './LiveMark'
import { useTagMessages } from './messages'
import { searchTags } from './search'
import './tags.css'

const recent = stored<string[]>('recent-tags', () => [])
/** How many more tags are drawn whenever the list's end comes near. */
const step = 40

interface Props {
  onPick: (tag: Tag) => void
  /** The tag that the button shows. */
  value?: string
  /** Makes it a list to tick, which stays open. */
  ticked?: string[]
  /** Keeps the tags that fit. */
  only?: (tag: Tag) => boolean
  /** In place of the catalogue's, such as a source's columns. */
  tags?: Tag[]
  /** The button's text, in place of the tag's label. */
  children?: ReactNode
  button?: ButtonProps
}

/** A button that opens a searchable list of tags. */
export function TagPicker({ value, children, button, ...list }: Props) {
  const t = useTagMessages()
  const catalogue = useCatalogue()
  const [open, setOpen] = useState(false)
  const trigger = useRef<HTMLButtonElement>(null)
  const tag = list.tags?.find((tag) => tag.name === value) ?? catalogue.find(value ?? '')
  const close = () => {
    setOpen(false)
    trigger.current?.focus()
  }
  return (
    <Popover
      open={open}
      onOpenChange={setOpen}
      trigger="click"
      placement="bottomLeft"
      arrow={false}
      destroyOnHidden
      styles={{ container: { padding: 0 } }}
      content={<TagList {...list} close={close} />}
    >
      <Button
        ref={trigger}
        aria-haspopup="listbox"
        aria-expanded={open}
        className={children ? undefined : 'tag-button'}
        title={children ? undefined : (tag?.description ?? value)}
        {...button}
      >
        {children ?? (
          <span className="row grow">
            <span className="clip grow">{tag ? labelOf(tag) : (value ?? t.choose)}</span>
            <LiveMark tag={tag} />
            <DownOutlined aria-hidden className="muted" />
          </span>
        )}
      </Button>
    </Popover>
  )
}

function TagList({ onPick, ticked, only, tags, close }: Props & { close: () => void }) {
  const t = useTagMessages()
  const format = useFormat()
  const catalogue = useCatalogue()
  const id = useId()
  const [text, setText] = useState('')
  const [group, setGroup] = useState<string>()
  const [active, setActive] = useState(0)
  const [drawn, setDrawn] = useState(step)
  // As they were at the opening, so that nothing moves under the pointer.
  const [firstNames] = useState(ticked ?? recent.get)

  const groups = useMemo(() => {
    const groups = new Map<string, Tag[]>()
    for (const tag of (tags ?? catalogue.tags).filter(only ?? Boolean)) {
      const name = tag.group ?? tag.source ?? t.other
      groups.set(name, [...(groups.get(name) ?? []), tag])
    }
    return groups
  }, [tags, catalogue, only, t])
  const all = [...groups.values()].flat()
  const first = firstNames.flatMap((name) => all.find((tag) => tag.name === name) ?? [])
  const sections: [string, Tag[]][] = text.trim()
    ? [['', searchTags(all, text)]]
    : group
      ? [['', groups.get(group) ?? []]]
      : [[ticked ? t.chosen : t.recent, first], ...groups]
  const options = sections.flatMap(([section, tags]) => tags.map((tag, i) => ({ tag, heading: i === 0 && section })))

  useEffect(() => {
    const focusing = requestAnimationFrame(() => document.getElementById(`${id}search`)?.focus({ preventScroll: true }))
    return () => cancelAnimationFrame(focusing)
  }, [id])

  useLayoutEffect(() => {
    if (active) document.getElementById(id + active)?.scrollIntoView({ block: 'nearest' })
    else document.getElementById(id)?.scrollTo({ top: 0 })
  }, [id, active, text, group])

  const pick = (tag: Tag) => {
    recent.set([tag.name, ...recent.get().filter((name) => name !== tag.name)].slice(0, 5))
    if (!ticked) close()
    onPick(tag)
  }
  const move = (to: number) => {
    setActive(to)
    setDrawn(to + step)
  }
  const onKeyDown = (event: KeyboardEvent) => {
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }[event.key]
    if (event.nativeEvent.isComposing) return
    if (by) move(Math.max(0, Math.min(options.length - 1, active + by)))
    else if (event.key === 'Enter' && options[active]) pick(options[active].tag)
    else return
    event.preventDefault()
  }

  return (
    <div className="tag-picker" onKeyDown={(event) => closeOnLeaving(event, close)}>
      <Input
        id={`${id}search`}
        variant="borderless"
        size="large"
        role="combobox"
        autoComplete="off"
        aria-label={t.search}
        aria-expanded
        aria-controls={id}
        aria-activedescendant={options[active] && id + active}
        placeholder={t.search}
        prefix={<SearchOutlined aria-hidden className="muted" />}
        value={text}
        onKeyDown={onKeyDown}
        onChange={(event) => {
          setText(event.target.value)
          setGroup(undefined)
          move(0)
        }}
      />
      <div className="tag-groups" role="group" aria-label={t.groups}>
        {[undefined, ...groups.keys()].map((name) => (
          <button
            key={name ?? ''}
            type="button"
            className="plain row"
            aria-pressed={name === group}
            onClick={() => {
              setGroup(name)
              setText('')
              move(0)
            }}
          >
            <span className="clip grow">{name ?? t.all}</span>
            <span className="muted small">{(name ? groups.get(name) : all)?.length}</span>
          </button>
        ))}
      </div>
      <div
        className="tag-options"
        id={id}
        role={options.length ? 'listbox' : 'status'}
        aria-label={t.all}
        aria-multiselectable={ticked && options.length > 0}
        tabIndex={0}
        onScroll={({ currentTarget: list }) =>
          list.scrollTop + 3 * list.clientHeight > list.scrollHeight && setDrawn(drawn + step)
        }
        onKeyDown={onKeyDown}
      >
        {options.slice(0, drawn).map(({ tag, heading }, i) => (
          <Fragment key={i}>
            {heading && (
              <div className="tag-heading" aria-hidden>
                {heading}
              </div>
            )}
            <div
              id={id + i}
              role="option"
              aria-selected={ticked ? ticked.includes(tag.name) : i === active}
              aria-setsize={options.length}
              aria-posinset={i + 1}
              data-active={i === active}
              onClick={() => pick(tag)}
            >
              <div className="row">
                <span className="clip">{labelOf(tag)}</span>
                <LiveMark tag={tag} />
                <span className="grow accent">{ticked?.includes(tag.name) && <CheckOutlined aria-hidden />}</span>
                <span className="muted small">
                  {t.types[tag.type]}
                  {!tags && tag.missing > 0 && ` · ${t.filled(format.percent(1 - tag.missing / catalogue.products))}`}
                </span>
              </div>
              <div className="muted small clip" title={tag.description}>
                {[tag.label && tag.name, tag.unit, tag.description].filter(Boolean).join(' · ')}
              </div>
            </div>
          </Fragment>
        ))}
        {options.length === 0 && <p className="state muted">{t.none}</p>}
      </div>
    </div>
  )
}
