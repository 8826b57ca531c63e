import type { Tag } from './catalogue'

/** The tags that hold every word of the text, those whose name or label begins with it first. */
export function searchTags(tags: Tag[], text: string): Tag[] {
  const wanted = text.trim().toLowerCase()
  const words = wanted.split(/\s+/)
  const rank = (tag: Tag) => {
    const names = [tag.name, tag.label ?? ''].map((name) => name.toLowerCase())
    const holds = (...texts: unknown[]) => words.every((word) => texts.join('\n').toLowerCase().includes(word))
    return [
      names.includes(wanted),
      names.some((name) => name.startsWith(wanted)),
      holds(...names),
      holds(...names, tag.group, tag.description),
    ].indexOf(true)
  }
  return tags
    .map((tag) => ({ tag, rank: rank(tag) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .map(({ tag }) => tag)
}
