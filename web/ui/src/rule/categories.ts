interface Branch {
  /** Its path, as JSON. */
  value: string
  name: string
  count: number
  children: Branch[]
}

/** Nests a breakdown by the levels of the category tree. Its leaves are the values of the last level. */
export function branchesOf(rows: Record<string, unknown>[], levels: string[]) {
  const roots: Branch[] = []
  const leaves: Branch[] = []
  const known = new Map<string, Branch>()
  for (const row of rows) {
    const path = levels.map((level) => row[level])
    if (path.at(-1) == null) continue
    let siblings = roots
    for (const [depth, name] of path.entries()) {
      const value = JSON.stringify(path.slice(0, depth + 1))
      let branch = known.get(value)
      if (!branch) {
        known.set(value, (branch = { value, name: String(name ?? '—'), count: 0, children: [] }))
        siblings.push(branch)
        if (depth === levels.length - 1) leaves.push(branch)
      }
      branch.count += Number(row._count)
      siblings = branch.children
    }
  }
  return { roots, leaves }
}
