import type { ECElementEvent, EChartsCoreOption, EChartsType } from 'echarts/core'
import { useEffect, useEffectEvent, useRef, useState } from 'react'
import { useColours } from './theme'

interface Props {
  /** What the chart shows, for those who cannot see it. Offer its figures as a table too. */
  label: string
  /** Memoise it: each new one redraws the chart. */
  option: EChartsCoreOption
  height?: number
  onClick?: (event: ECElementEvent) => void
}

/** An ECharts chart in the theme's colours. The library loads when the first is shown. */
export function Chart({ label, option, height = 280, onClick }: Props) {
  const box = useRef<HTMLDivElement>(null)
  const [chart, setChart] = useState<EChartsType>()
  const colours = useColours()
  const click = useEffectEvent((event: ECElementEvent) => onClick?.(event))

  useEffect(() => {
    let made: EChartsType | undefined
    let gone = false
    const resizing = new ResizeObserver(() => made?.resize())
    void import('./echarts').then(({ draw }) => {
      if (gone || !box.current) return
      made = draw(box.current, colours)
      made.on('click', (event) => click(event))
      resizing.observe(box.current)
      setChart(made)
    })
    return () => {
      gone = true
      resizing.disconnect()
      made?.dispose()
    }
  }, [colours])

  useEffect(() => {
    // A tooltip drawn as HTML would let a product's text become markup.
    const tooltip = { ...(option.tooltip as object | undefined), renderMode: 'richText', confine: true }
    if (chart && !chart.isDisposed()) chart.setOption({ animation: false, ...option, tooltip }, true)
  }, [chart, option])

  return <div ref={box} role="img" aria-label={label} style={{ height }} />
}
