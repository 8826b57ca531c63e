import { MoonOutlined, SunOutlined } from '@ant-design/icons'
import { Button } from 'antd'
import { language } from '../kit/language'
import { dark } from '../kit/theme'
import { useAppMessages } from './messages'

export function Preferences() {
  const t = useAppMessages()
  const isDark = dark.use()
  const other = language.use() === 'en' ? 'zh-CN' : 'en'
  const label = isDark ? t.toLight : t.toDark
  return (
    <div className="row">
      <Button type="text" lang={other} onClick={() => language.set(other)}>
        {t.otherLanguage}
      </Button>
      <Button
        type="text"
        aria-label={label}
        title={label}
        icon={isDark ? <SunOutlined /> : <MoonOutlined />}
        onClick={() => dark.set(!isDark)}
      />
    </div>
  )
}
