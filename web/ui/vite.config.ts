import react from '@vitejs/plugin-react'
import { defineConfig } from 'vitest/config'
import { budget } from './tools/budget.ts'

const server = process.env.ASSORT_URL ?? 'http://127.0.0.1:8080'
const slow = { testTimeout: 240_000, hookTimeout: 240_000, fileParallelism: false, expect: { poll: { timeout: 30_000 } } }

export default defineConfig({
  plugins: [react(), budget('src/select/index.tsx', 500_000)],
  build: { chunkSizeWarningLimit: 1000, reportCompressedSize: false, license: { fileName: 'licenses.md' } },
  server: { proxy: Object.fromEntries(['/api/', '/auth/', '/readyz'].map((path) => [path, { target: server }])) },
  test: {
    projects: [
      { test: { name: 'unit', include: ['src/**/*.test.ts'] } },
      { test: { name: 'browser', include: ['browser/*.test.ts'], globalSetup: 'browser/server.ts', ...slow } },
    ],
  },
})
