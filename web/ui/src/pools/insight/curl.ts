/** One word to a POSIX shell, whatever it holds. */
const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`

/** Commands that read a pool. The token comes from a variable, and stays out of the process list. */
export function commandsFor(origin: string, pool: string, sampleKeys: string[]) {
  const curl = (path: string, rest = '') =>
    `curl -sS --fail-with-body -H @<(echo "Authorization: Bearer $TOKEN") \\\n  ${quoted(`${origin}/api/v1${path}`)}${rest}`
  const own = `/pools/${encodeURIComponent(pool)}`
  return {
    token: `TOKEN=$(assort tokens create reader --pools ${quoted(pool)})`,
    members: curl(`${own}/members?limit=1000`),
    changes: curl(`${own}/changes`, ' \\\n  -G --data-urlencode "after=$AFTER"'),
    membership: curl('/membership', ` \\\n  --data-raw ${quoted(JSON.stringify({ keys: sampleKeys, pools: [pool] }))}`),
    export: curl(`${own}/export?format=csv`, ' -o members.csv'),
  }
}
