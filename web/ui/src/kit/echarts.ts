import { BarChart, LineChart } from 'echarts/charts'
import { GridComponent, LegendComponent, TooltipComponent } from 'echarts/components'
import { init, use as register } from 'echarts/core'
import { CanvasRenderer } from 'echarts/renderers'
import type { useColours } from './theme'

register([BarChart, LineChart, GridComponent, LegendComponent, TooltipComponent, CanvasRenderer])

export function draw(box: HTMLElement, colours: ReturnType<typeof useColours>) {
  const axis = {
    axisLine: { lineStyle: { color: colours.edge } },
    axisTick: { show: false },
    axisLabel: { color: colours.muted, hideOverlap: true },
    splitLine: { lineStyle: { color: colours.line } },
  }
  return init(box, {
    color: colours.series,
    textStyle: { color: colours.text, fontFamily: getComputedStyle(box).fontFamily },
    grid: { left: 8, right: 16, top: 36, bottom: 8 },
    legend: { top: 0, bottom: 'auto', textStyle: { color: colours.muted }, pageTextStyle: { color: colours.muted } },
    tooltip: { backgroundColor: colours.raised, borderColor: colours.edge, textStyle: { color: colours.text } },
    categoryAxis: axis,
    valueAxis: axis,
    timeAxis: axis,
  })
}
