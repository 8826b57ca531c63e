import { stored } from './stored'

export const dark = stored('dark', () => matchMedia('(prefers-color-scheme: dark)').matches)

const lightColours = {
  page: '#f6f7f9',
  surface: '#ffffff',
  raised: '#ffffff',
  sunken: '#f2f4f7',
  line: '#e4e7ec',
  edge: '#cfd4dc',
  text: '#181d27',
  muted: '#5a6272',
  accent: '#4350d8',
  hover: '#333fb8',
  wash: '#eef0fe',
  good: '#08703f',
  warn: '#8f5200',
  bad: '#bd2419',
  series: ['#4350d8', '#0e9384', '#dc7609', '#c1348a', '#2e90fa', '#7a5af8', '#669f2a', '#667085'],
}

const darkColours: typeof lightColours = {
  page: '#0f1115',
  surface: '#171a21',
  raised: '#1f232c',
  sunken: '#21252f',
  line: '#2a2f3a',
  edge: '#414857',
  text: '#e9ebf0',
  muted: '#a2aab9',
  accent: '#9aa5ff',
  hover: '#b7bfff',
  wash: '#252a4a',
  good: '#5fd39a',
  warn: '#f2b75c',
  bad: '#ff9088',
  series: ['#8793ff', '#3ccbb8', '#f5a742', '#f078bd', '#62b2fd', '#b39dfb', '#9ccc5c', '#98a2b3'],
}

/** The theme's colours. Styles have each as a variable, such as `var(--muted)`. */
export const useColours = () => (dark.use() ? darkColours : lightColours)
