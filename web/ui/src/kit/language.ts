import { stored } from './stored'

export type Language = 'en' | 'zh-CN'

export const language = stored<Language>('language', () => (navigator.language.startsWith('zh') ? 'zh-CN' : 'en'))

/** Makes the hook that gives a folder's messages. The Chinese must have every one of the English, in the same shape. */
export function messages<T>(en: T, zh: NoInfer<T>) {
  return function useMessages(): T {
    return language.use() === 'en' ? en : zh
  }
}
