import { defineConfig } from 'vitest/config';

/** What starts no browser and takes no more than a few seconds a file. */
const quick = [
  'test/{machines,projections}/**/*.test.ts',
  'test/actors/{agent,leader,runtime,ticket,worker}/**/*.test.ts',
  'test/adapters/{chat,trackers}/**/*.test.ts',
  'test/proof/{counting,judge,spec,test-detection,checks/compare,priority,bisect/search,reach/parts}.test.ts',
  'test/service/config/**/*.test.ts',
  'test/docs/{manual,phases}.test.ts',
  'test/lib/*.test.ts',
];

export default defineConfig({
  test: {
    // Tests start real servers and browsers, on machines that may be small and busy.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
    projects: [
      { extends: true, test: { name: 'quick', include: quick } },
      { extends: true, test: { name: 'slow', include: ['test/**/*.test.ts'], exclude: quick } },
    ],
  },
});
