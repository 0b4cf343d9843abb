import { expect, onTestFinished, test } from 'vitest';
import type { LedgerContext } from '../../../machines/ledger.ts';
import { phaseNames } from '../../../machines/ticket/phases.ts';
import { ticketNamed } from '../../machines/answers.ts';
import { hour, second } from '../../simulation/scenario.ts';
import { outcomesOf, quirky, rowsOf, runsOf, worldWith } from '../../simulation/story.ts';
import type { World } from '../../simulation/world.ts';
import { startStandIns } from '../../support/stand-ins.ts';

const usedBy = ({ log }: World) => (log.peek('ledger', 'jira:WEB-1')?.context as LedgerContext | undefined)?.used;

test('on a real nats-server, tickets go through all 22 phases', async () => {
  const standIns = await startStandIns({ allPhases: true });
  onTestFinished(standIns.close);
  await standIns.finish(['WEB-1', 'WEB-2', 'WEB-3'].map((key) => ticketNamed(key)));
  const board = await standIns.board();
  expect([...board.rows.values()].map(({ outcome }) => outcome)).toEqual(Array(3).fill('published'));
  expect(new Set(board.phases('jira:WEB-3').map(({ name }) => name))).toEqual(new Set(phaseNames));
});

test("a phase's result is in the event log before the logs tell of it", async () => {
  const world = worldWith({});
  const recordedThen = [];
  world.processes[0].runtime.logger.info = (...parts) => {
    if (!parts.at(-1).startsWith('CHANGED')) return;
    const { type, data } = world.log.peek('issue', 'jira:WEB-1');
    recordedThen.push([type, data.verdict]);
  };
  await world.play();
  expect(recordedThen).toEqual([['phase.completed', 'CHANGED']]);
});

test('a ticket that keeps failing has three attempts, and one comment', async () => {
  const world = await worldWith({ tickets: [quirky('fix', 'retryable')] }).play();
  expect(rowsOf(world)[0]).toMatchObject({ outcome: 'failed', attempts: 3 });
  expect([runsOf(world, 'fix').length, world.outside.comments.length]).toEqual([6, 1]);
});

test('the ledger ends the attempts even if every rollback fails', async () => {
  const quirks = ['target', 'rollback'].flatMap((phase) => quirky(phase, 'permanent').quirks);
  const world = await worldWith({ tickets: [{ quirks }] }).play();
  expect(rowsOf(world)[0]).toMatchObject({ outcome: 'failed', reason: 'The ticket has used all 3 of its attempts.' });
});

test('a dead credential costs one run a slot, no attempt and no comment', async () => {
  const world = worldWith({ workers: [{ slots: 2, mayLead: true }], tickets: Array(10).fill({}) });
  world.outside.failures.set('agent', { kind: 'fatal', until: Infinity });
  await world.play();
  expect(runsOf(world, 'triage').length).toBeLessThanOrEqual(2);
  expect([runsOf(world, 'rollback'), world.outside.comments]).toEqual([[], []]);
  for (const { ticket } of runsOf(world, 'triage')) expect(world.board.rows.get(ticket)?.attempts).toBe(0);
});

test('a usage limit is waited out until its reset, at no cost', async () => {
  const world = worldWith({});
  const until = world.time.now() + 5 * hour;
  world.outside.failures.set('agent', { kind: 'limit', until });
  await world.play();
  expect(runsOf(world, 'triage').map(({ startedAt }) => startedAt >= until)).toEqual([false, true]);
  expect(usedBy(world)).toMatchObject({ attempts: ['1.1'], runs: 9 });
});

test.each(['limit', 'outage'] as const)("one maker's %s holds only the phases that need it", async (kind) => {
  const world = worldWith({ workers: [{ slots: 1, mayLead: true }], tickets: [{}, {}, {}] });
  const until = world.time.now() + hour;
  world.outside.otherMakersPhases = ['critique', 'review'];
  world.outside.failures.set('other maker', { kind, until });
  await world.play();

  const early = (phase: string) => runsOf(world, phase).filter(({ startedAt }) => startedAt < until);
  expect(early('plan').map(({ startedAt }) => startedAt < until - hour / 2)).toEqual([true, true, true]);
  // The other maker's answers did not pass for its recovery.
  if (kind === 'limit') expect(early('critique')).toHaveLength(1);
  expect(outcomesOf(world)).toEqual(Array(3).fill('published'));
});

test('an outage that outlasts its budget opens the breaker, and condemns no ticket', async () => {
  const world = worldWith({ tickets: [{}, {}] });
  world.outside.failures.set('forge', { kind: 'outage', until: Infinity });
  await world.play();
  expect(world.board.overview.breaker.reason).toMatch(/^The forge has been down for too long/);
  expect([outcomesOf(world), runsOf(world, 'rollback')]).toEqual([[null, null], []]);
});

test('a run that the daily cap cuts short goes on the next day, and is no failure', async () => {
  const world = await worldWith({ tickets: [{ runUsd: 1 }], caps: { dayUsd: 5.5 } }).play();
  expect(rowsOf(world)[0]).toMatchObject({ outcome: 'published', costUsd: 9.5 });
  expect(rowsOf(world)[0]?.updatedAt).toMatch(/^2027-03-11T00:00/);
  expect(world.log.entries.filter(({ type }) => type === 'phase.failed')).toEqual([]);
});

test('the money of a run that is past its deadline goes to no other until it has been counted', async () => {
  const tickets = [{ runUsd: 7 }, { runUsd: 0.03, phaseMs: 700, ...quirky('fix', 'hangs', 1) }];
  const world = await worldWith({ workers: [{ slots: 2, mayLead: true }], tickets, caps: { dayUsd: 1.2 } }).play();
  const spent = world.log.entries.filter(({ actor }) => actor === 'budget').map(({ context }) => context.dayUsd);
  expect(Math.max(...spent)).toBe(1.2);
});

test('a stop ends the running phase, and costs only its dollars', async () => {
  const world = await worldWith({ tickets: [{ runUsd: 1, ...quirky('fix', 'times out', 1) }] }).wait();
  world.processes[0]?.worker.stop();
  expect(outcomesOf(await world.wait())).toEqual(['published']);
  expect(usedBy(world)).toEqual({ attempts: ['1.1'], runs: 9, writes: 3, usd: 10 });
});

test('a cancel ends the running phase within a heartbeat', async () => {
  const world = await worldWith({ tickets: [quirky('fix', 'times out')] }).wait();
  const cancelledAt = world.time.now();
  await world.operator.cancel('WEB-1');
  expect(runsOf(await world.wait(), 'fix')[0]?.endedAt).toBeLessThanOrEqual(cancelledAt + 2 * second);
});

test('a phase that never returns is given up on', async () => {
  expect(outcomesOf(await worldWith({ tickets: [quirky('check', 'hangs', 1), {}] }).play())).toEqual([
    'published',
    'published',
  ]);
});

test('a slot whose return was never recorded is used again', async () => {
  const faults = [{ site: 'slots', nth: 3, side: 'before', kind: 'loss', ms: 0 } as const];
  const world = await worldWith({ tickets: [{}, {}], faults }).play();
  expect([world.errors, outcomesOf(world)]).toEqual([['Lost.'], ['published', 'published']]);
});

test('an answer that the machine cannot take parks that ticket alone', async () => {
  const world = await worldWith({ tickets: [quirky('validate', 'proves another tree'), {}] }).play();
  expect(outcomesOf(world)).toEqual(['waiting', 'published']);
  expect(rowsOf(world)[0]?.reason).toMatch(
    /^The validate phase answered FIXED, which the ticket's machine cannot take/,
  );
});

test('a setup that hangs parks its environment, and costs no ticket an attempt', async () => {
  const world = await worldWith({ tickets: Array(6).fill(quirky('prepare', 'times out', 3)) }).play();
  expect(rowsOf(world)).toMatchObject(Array(6).fill({ outcome: 'published', attempts: 1 }));
  expect(world.log.entries.filter(({ type }) => type === 'held').map(({ data }) => data.key)).toContain('app:shop');
});

test('a comment that was written while a ticket was worked on does not answer the question that follows', async () => {
  const world = await worldWith({
    tickets: [quirky('triage', 'NEEDS_INFO')],
    incidents: [{ kind: 'reply', gap: 1000, during: 'triage', pick: 0, ms: 0 }],
  }).wait(60_000);
  expect([rowsOf(world)[0].awaits, runsOf(world, 'triage').length]).toEqual(['answer', 1]);
});

test('a ticket whose comment is refused still loses its working mark, and says what could not be posted', async () => {
  const world = worldWith({ tickets: [quirky('triage', 'NEEDS_INFO')] });
  world.outside.failures.set('comment', { kind: 'permanent', until: Infinity });
  await world.play();
  expect(world.outside.tickets.get('WEB-1').mark).toBe('waiting');
  expect(rowsOf(world)[0]).toMatchObject({
    awaits: 'delivery',
    reason: expect.stringContaining('could not be posted'),
  });
});
