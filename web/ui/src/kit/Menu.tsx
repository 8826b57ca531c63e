import { Dropdown, type MenuProps } from 'antd'
import type { ReactElement } from 'react'

/** The menu of the button inside it. It leaves the page when it closes, so that the focus comes back. */
export function Menu({ items, ...props }: { items: MenuProps['items']; disabled?: boolean; children: ReactElement }) {
  return <Dropdown trigger={['click']} menu={{ items }} placement="bottomRight" autoFocus destroyOnHidden {...props} />
}
