import { expect, test } from 'vitest';
import { cappedAt } from '../../../actors/backtest/cap.ts';
import { compareFiles } from '../../../actors/backtest/grade.ts';
import { judgeByRealTests, passedIn } from '../../../actors/backtest/real-tests.ts';
import { systemClock } from '../../../actors/runtime/clock.ts';
import { Runtime } from '../../../actors/runtime/runtime.ts';
import { ArtifactTree } from '../../../events/artifact-tree.ts';
import { defaultCaps } from '../../../events/limits.ts';
import { initialContext } from '../../../machines/ticket/context.ts';
import { MemoryLog, memoryArtifacts } from '../../simulation/memory.ts';
import { loggerInto } from '../../simulation/process.ts';
import { makeSlotPool, signal } from '../../support/slot-pool.ts';

test("the real fix's tests judge ours, but only where a check runs them and they tell a fix from none", async () => {
  const { repository, slot, base, commit } = await makeSlotPool({ total: '2\n' });
  // No browser test, although it speaks of a page.
  const script = 'grep -qf test/wanted total # list({ page: 2 })';
  const fix = await commit({ total: '1\n', 'test/total.sh': script, 'test/wanted': '^1\n' });
  const files = ['total', 'test/total.sh', 'test/wanted'];
  const artifacts = await ArtifactTree.open(memoryArtifacts(), 'ticket', null);
  const job = { context: { ...initialContext, app: 'shop', base }, artifacts, slot: 0, signal };
  async function judge(total: string, checks: string[], changed = files) {
    const targets = [{ name: 'shop', environment: null }];
    const settings = { checks, targets, rules: { author: { name: 'Fixer', email: 'fixer@example.test' } } };
    const ours = await repository.addFile(base, 'total', Buffer.from(total));
    const deps = { repository, settings, slot: () => slot };
    return (await judgeByRealTests(deps, job, { base, fix, files: changed }, ours)).value;
  }

  expect(await judge('1.0\n', ['true', 'sh test/total.sh'])).toBe(true);
  expect(await judge('3\n', ['sh test/total.sh'])).toBe(false);
  expect(await judge('3\n', ['true'])).toBe(null);
  expect(await judge('3\n', ['sh test/total.sh; false'])).toBe(null);
  expect(await judge('3\n', [])).toBe(null);
  expect(await judge('3\n', ['sh test/total.sh'], ['total'])).toBe(null);
});

test.each([
  ['FIXED', ['passed', 'passed'], true],
  ['REGRESSION', ['passed', 'passed'], true],
  ['NOT_FIXED', ['passed', 'failed'], false],
  ['NOT_FIXED', ['invalid'], false],
  ['BLOCKED', [], null],
])('a spec that is judged %s after the runs %j has passed: %s', (verdict, outcomes, passed) => {
  const runs = [{ side: 'base', outcome: 'failed' }, ...outcomes.map((outcome) => ({ side: 'candidate', outcome }))];
  expect(passedIn({ verdict, record: { runs } })).toBe(passed);
});

test('files are compared without tests and notes', () => {
  expect(compareFiles(['cart.js'], ['cart.js', 'cart.test.js', 'CHANGELOG', 'docs/cart.md']).value).toBe(true);
  expect(compareFiles(['cart.js', 'a.js'], ['cart.js', 'b.js'])).toEqual({
    value: false,
    reason: 'Only ours changes a.js. Only the real fix changes b.js.',
  });
});

test('a new month does not renew the cap', async () => {
  let now = Date.UTC(2030, 0, 31);
  const runtime = new Runtime(new MemoryLog(), { ...systemClock, now: () => now }, loggerInto([]));
  const caps = cappedAt(runtime, defaultCaps, 10);
  async function spend(step: number, usd: number) {
    const run = { ticket: 'cart', step };
    const asked = { type: 'reserved', ...run, usd, until: now + 1000, caps: await caps() } as const;
    const granted = (await runtime.send('budget', 'shared', asked)).context.grants[0]?.usd ?? 0;
    await runtime.send('budget', 'shared', { type: 'settled', ...run, usd: granted });
    return granted;
  }

  expect(await spend(1, 7)).toBe(7);
  now = Date.UTC(2030, 1, 1);
  expect([await spend(2, 7), await spend(3, 7)]).toEqual([3, 0]);
});
