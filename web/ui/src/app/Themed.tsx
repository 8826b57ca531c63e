import { App, ConfigProvider, theme, type ThemeConfig } from 'antd'
import en from 'antd/es/locale/en_US'
import zh from 'antd/es/locale/zh_CN'
import 'dayjs/locale/zh-cn'
import { useLayoutEffect, useMemo, type ReactNode } from 'react'
import { language } from '../kit/language'
import { dark, useColours } from '../kit/theme'

/** Gives the theme and the language to antd, to styles and to the browser. */
export function Themed({ children }: { children: ReactNode }) {
  const [isDark, lang, colours] = [dark.use(), language.use(), useColours()]

  useLayoutEffect(() => {
    const root = document.documentElement
    root.lang = lang
    root.style.colorScheme = isDark ? 'dark' : 'light'
    for (const [name, colour] of Object.entries(colours)) root.style.setProperty(`--${name}`, String(colour))
  }, [isDark, lang, colours])

  const config = useMemo((): ThemeConfig => {
    const seeds = { colorPrimary: colours.accent, colorLink: colours.accent, colorInfo: colours.accent, colorError: colours.bad }
    const derive = isDark ? theme.darkAlgorithm : theme.defaultAlgorithm
    const onAccent = isDark ? colours.page : colours.surface
    return {
      // antd would dull the seeds in the dark, and they are chosen for their contrast.
      algorithm: (seed) => ({ ...derive(seed), ...seeds, colorSuccess: colours.good, colorWarning: colours.warn }),
      token: {
        ...seeds,
        fontFamily: 'var(--sans)',
        fontSize: 13,
        borderRadius: 6,
        motion: false,
        colorText: colours.text,
        colorTextSecondary: colours.muted,
        colorTextTertiary: colours.muted,
        colorTextDescription: colours.muted,
        colorTextPlaceholder: colours.muted,
        colorBgLayout: colours.page,
        colorBgContainer: colours.surface,
        colorBgElevated: colours.raised,
        colorBorder: colours.edge,
        colorBorderSecondary: colours.line,
        colorPrimaryBg: colours.wash,
        colorPrimaryBgHover: colours.wash,
        colorPrimaryBorder: colours.accent,
        colorPrimaryBorderHover: colours.hover,
        lineWidthFocus: 2,
        colorPrimaryHover: colours.hover,
        colorPrimaryActive: colours.hover,
        colorLinkHover: colours.hover,
        colorLinkActive: colours.hover,
        colorErrorHover: colours.bad,
        colorErrorText: colours.bad,
        controlItemBgActive: colours.wash,
        controlItemBgActiveHover: colours.wash,
      },
      components: {
        Button: { primaryColor: onAccent, dangerColor: onAccent, primaryShadow: 'none', defaultShadow: 'none', fontWeight: 500 },
        Slider: { railBg: colours.line, railHoverBg: colours.edge },
        Segmented: { trackBg: colours.sunken, itemSelectedBg: isDark ? colours.edge : colours.surface },
        Table: { headerBg: colours.surface, headerColor: colours.muted, rowHoverBg: colours.sunken, cellPaddingBlock: 10 },
      },
    }
  }, [isDark, colours])

  return (
    <ConfigProvider theme={config} locale={lang === 'en' ? en : zh} button={plainButtons} wave={noWave}>
      <App>{children}</App>
    </ConfigProvider>
  )
}

const plainButtons = { autoInsertSpace: false }
const noWave = { disabled: true }
