import { useState } from 'react'
import { useCatalogue } from '../tags/catalogue'
import type { Item } from './pages'

/** The product's picture, if a tag holds one. The page's policy admits only these schemes. */
export function Picture({ item, size }: { item: Item; size: number }) {
  const [broken, setBroken] = useState<unknown>()
  const { pictures } = useCatalogue()
  const source = pictures.flatMap((tag) => item.tags[tag.name]).find((value) => /^(https:\/\/|data:image\/)/i.test(String(value)))
  if (!source) return null
  if (source === broken) return <span className="picture" style={{ width: size, height: size }} />
  return (
    <img
      className="picture"
      src={String(source)}
      alt=""
      width={size}
      height={size}
      loading="lazy"
      onError={() => setBroken(source)}
    />
  )
}
