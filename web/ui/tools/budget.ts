import { gzipSync } from 'node:zlib'
import type { Plugin } from 'vite'

/** Fails the build if the shell, the first screen and every style weigh more than `limit` bytes, compressed. */
export function budget(screen: string, limit: number): Plugin {
  return {
    name: 'first-screen-budget',
    writeBundle(_, bundle) {
      const needed = new Set<string>()
      for (const file of Object.values(bundle)) {
        if (
          file.type === 'asset'
            ? !file.fileName.endsWith('.md')
            : file.isEntry || file.moduleIds.some((id) => id.endsWith(screen))
        )
          needed.add(file.fileName)
      }
      let size = 0
      for (const name of needed) {
        const file = bundle[name]
        if (file?.type === 'chunk') file.imports.forEach((imported) => needed.add(imported))
        // The weakest level, since the server compresses for speed too.
        if (file) size += gzipSync(file.type === 'chunk' ? file.code : file.source, { level: 1 }).length
      }
      const verdict = `the first screen weighs ${Math.ceil(size / 1000)} KB compressed, and may weigh ${limit / 1000}`
      if (size > limit) this.error(verdict)
      this.info(verdict)
    },
  }
}
