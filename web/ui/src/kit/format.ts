import { language, type Language } from './language'

export type Format = ReturnType<typeof formatIn>

/** Writes numbers, times and tags' values in a language. */
export function formatIn(locale: Language) {
  const numbers = (options: Intl.NumberFormatOptions) => new Intl.NumberFormat(locale, options).format
  const exact = numbers({ maximumFractionDigits: 9 })
  const decimals = [0, 1, 2].map((places) => numbers({ minimumFractionDigits: places, maximumFractionDigits: 9 }))
  const rounded = numbers({ maximumFractionDigits: 2, maximumSignificantDigits: 3, roundingPriority: 'morePrecision' })
  const percent = numbers({ style: 'percent', maximumFractionDigits: 1 })
  const moments = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' })
  const [yes, no] = locale === 'en' ? ['Yes', 'No'] : ['是', '否']
  return {
    count: exact,
    /** For averages and other figures whose last digits say nothing. */
    number: rounded,
    compact: numbers({ notation: 'compact', maximumFractionDigits: 1 }),
    /** Never rounds some down to none, or most up to all. */
    percent: (share: number) => (share > 0 && share < 0.001 ? '<0.1%' : share < 1 && share > 0.999 ? '>99.9%' : percent(share)),
    /** For a share that may be tiny, such as a conversion rate. */
    rate: numbers({ style: 'percent', maximumSignificantDigits: 3 }),
    /** When something happened, in the browser's time zone. */
    moment: (time: string) => moments.format(new Date(time)),
    /** A tag's value. Times stay in the shop's zone, as rules read them. */
    value(value: unknown, type?: string, places = 2): string {
      if (value == null) return '—'
      if (Array.isArray(value)) return value.join(', ')
      if (typeof value === 'boolean') return value ? yes : no
      if (typeof value === 'number')
        return (type === 'decimal' ? (decimals[Math.min(2, places)] ?? exact) : type === 'int' ? exact : rounded)(value)
      return type === 'time' ? String(value).slice(0, 19).replace('T', ' ') : String(value)
    },
  }
}

const formats = { en: formatIn('en'), 'zh-CN': formatIn('zh-CN') }

export const useFormat = () => formats[language.use()]
