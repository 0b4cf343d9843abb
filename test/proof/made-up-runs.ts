import { noObservations } from '../../proof/runs.ts';

export const mismatch = 'Error: expect(received).toBe(expected)';
const step = (more) => ({
  subject: '',
  position: null,
  expected: '',
  error: null,
  skipped: false,
  awaited: true,
  steps: [],
  ...more,
});
export const assertion = (line, more = {}) =>
  step({ title: 'Expect "toBe"', category: 'expect', position: { line, column: 5 }, ...more });
export const failedAt = (line, more = {}) => assertion(line, { error: mismatch, ...more });

export function runOf(assertions, more = {}) {
  const errors = assertions.flatMap(({ error }) => error ?? []);
  return {
    ...noObservations(),
    visits: [{ url: 'http://localhost/', own: true, status: 200 }],
    page: {
      url: 'http://localhost/',
      status: 200,
      styleRules: 0,
      items: [{ kind: 'text', text: 'Cart', namedBy: [] }],
    },
    status: errors.length > 0 ? 'failed' : 'passed',
    meantToFail: false,
    tests: 1,
    errors,
    steps: [step({ title: 'expected', category: 'test.step', error: errors[0] ?? null, steps: assertions })],
    durationMs: 1,
    ...more,
  };
}

export const [passes, fails] = [runOf([assertion(7)]), runOf([failedAt(7)])];
export const stalls = runOf([], { status: 'timedOut' });
