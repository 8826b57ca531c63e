import { language, type Language } from '../kit/language'

const spans = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
  ['second', 1],
] as const
const sizes = ['B', 'KiB', 'MiB', 'GiB', 'TiB']

function unitsIn(locale: Language) {
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' })
  const digits = { maximumFractionDigits: 1 }
  const inUnit = (value: number, unit: string) => value.toLocaleString(locale, { style: 'unit', unit, ...digits })
  const spanOf = (seconds: number) => spans.find(([, length]) => Math.abs(seconds) >= length) ?? spans[3]
  return {
    duration(seconds: number) {
      if (seconds > 0 && seconds < 1) return inUnit(Math.ceil(seconds * 1000), 'millisecond')
      const [unit, length] = spanOf(seconds)
      return inUnit(seconds / length, unit)
    },
    relative(time: string) {
      const seconds = (Date.parse(time) - Date.now()) / 1000
      const [unit, length] = spanOf(seconds)
      return relative.format(Math.trunc(seconds / length), unit)
    },
    bytes(bytes: number) {
      const power = Math.min(sizes.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10))
      return `${(bytes / 1024 ** power).toLocaleString(locale, digits)} ${sizes[power]}`
    },
  }
}

const units = { en: unitsIn('en'), 'zh-CN': unitsIn('zh-CN') }

export const useUnits = () => units[language.use()]
