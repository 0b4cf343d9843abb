import { MustWait } from '../../actors/runtime/failures.ts';
import { OverBudget } from '../../actors/steps/step.ts';
import type { PhaseDeps, TicketJob } from '../../actors/ticket/deps.ts';
import { commitMarker } from '../../actors/ticket/marker.ts';
import { isModelPhase, phases } from '../../actors/ticket/phases.ts';
import { limits } from '../../events/limits.ts';
import { StoreDown } from '../../events/retry.ts';
import type { PhaseResult } from '../../events/ticket.ts';
import { ClassifiedError } from '../../lib/errors.ts';
import { appHold } from '../../machines/breaker.ts';
import type { TicketContext } from '../../machines/ticket/context.ts';
import { answerOf } from '../machines/answers.ts';
import { type Run, reach, trackerOf, writeOnce } from './outside.ts';
import { never, type Process } from './process.ts';
import { second, type TicketPlan } from './scenario.ts';

type Job = TicketJob & { name: string };

export const subjectOf = (ticket: string, { spec, base, candidate }: TicketContext) =>
  `${ticket} ${spec} ${base} ${candidate}`;

export const writers = ['collect', 'publish', 'rollback', 'announce'];
const needsServer = ['prepare', 'reproduce', 'confirm', 'validate'];

function depsOf(process: Process) {
  const tracker = trackerOf(process);
  const forge = {
    deleteUnpublished: () => reach(process, 'forge', 'deleteUnpublished', () => {}),
    comment: () => reach(process, 'forge', 'remark', () => {}),
  };
  const board = async () => process.world.board;
  return {
    runtime: process.runtime,
    trackerFor: () => tracker,
    settings: { secrets: {} },
    forge,
    board,
    async showEvidence() {},
  } as unknown as PhaseDeps;
}

/** An agent at work: it reports half of its cost early, and stops at its budget. */
async function spend(process: Process, job: Job, run: Run, plan: TicketPlan) {
  process.world.outside.require('agent');
  if (process.world.outside.otherMakersPhases.includes(run.name)) process.world.outside.require('agent', 'other maker');
  const usd = Math.min(plan.runUsd, job.budgetUsd);
  if (plan.phaseMs > 0) {
    run.usd = usd / 2;
    job.meter(run.usd);
    await process.world.time.pass(plan.phaseMs);
    await process.awake();
  }
  run.usd = usd;
  job.meter(usd);
  if (usd < plan.runUsd) throw new OverBudget('The agent ran out of money.');
}

async function misbehave(process: Process, { signal }: Job, does?: string) {
  const { time } = process.world;
  if (does === 'retryable' || does === 'permanent') throw new ClassifiedError({ kind: does }, 'It went wrong.');
  if (does === 'throws') throw new Error('It went wrong.');
  if (does === 'hangs') await never();
  if (does === 'is late') await time.pass(25 * second);
  if (does === 'crashes') await time.pass(second).then(() => process.kill());
  if (does === 'times out') {
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
    signal.throwIfAborted();
  }
  await process.awake();
}

/** Gives the verdict that the history asks for, and notes what has truly been proven. */
function judge({ world }: Process, { id, name, context }: Job, plan: TicketPlan, does?: string): PhaseResult {
  const person = name === 'validate' && context.spec === null ? context.demonstration?.verdict : undefined;
  const asked = does === 'talks nonsense' || /^[A-Z_]+$/.test(does ?? '') ? does : undefined;
  const { verdict, reason, found } = answerOf(name, context, person ?? asked);
  const answer = (more: PhaseResult['found']) => ({ verdict, reason, found: { ...found, ...more } });
  const { base } = world.outside;

  if (does === 'proves another tree') return answer({ proof: { spec: context.spec, base, tree: 'another' } });
  if (does === 'moves the base unproven') return answer({ base: `${base}+` });
  if (does === 'ignores a regression') return answer({ regressions: ['menu.spec.ts'] });
  if (name === 'target' && found) return answer({ app: plan.app, base });
  if (name === 'prepare') return answer({ base });
  if (name === 'validate' && verdict === 'FIXED' && context.spec !== null) world.proven.add(subjectOf(id, context));
  if (verdict === 'COMMITTED' && context.spec !== null && !context.publication && context.base !== base) {
    const tree = `${context.candidate} rebased`;
    world.proven.add(subjectOf(id, { ...context, base, candidate: tree }));
    return answer({ base, candidate: tree, proof: { spec: context.spec, base, tree } });
  }
  return { verdict, reason, found };
}

async function perform(process: Process, deps: PhaseDeps, job: Job, run: Run) {
  const { world } = process;
  const { name, context } = job;
  const plan = world.outside.tickets.get(context.ticket.key)?.plan as TicketPlan;
  await process.call(writers.includes(name) ? 'writing phase' : 'phase', () => {});
  // A full disk shows as any error at all.
  if (world.outside.classify('disk')) throw Object.assign(new Error('Could not write.'), { isDiskFull: true });
  if (isModelPhase(name)) await spend(process, job, run, plan);
  if (needsServer.includes(name) && world.outside.classify(`app:${plan.app}`)) {
    throw new MustWait(appHold(context), world.time.now() + limits.parkedProbeMs, `The ${plan.app} does not start.`);
  }

  const earlier = world.runs.filter((other) => other.ticket === job.id && other.name === name).length - 1;
  const does = plan.quirks.find(({ phase, times }) => phase === name && earlier < times)?.does;
  if (does) {
    world.reached.add(`phase: ${does}`);
    await misbehave(process, job, does);
  }

  if (name === 'collect') return phases.collect.run(deps, job);
  if (name === 'announce') return phases.announce.run(deps, job);
  if (name === 'rollback') return phases.rollback.run(deps, job);
  if (name === 'target') await reach(process, 'forge', 'look', () => {});
  if (name === 'publish')
    await job.write(() => reach(process, 'forge', 'publish', writeOnce(world.outside.pushes, commitMarker(job))));
  return judge(process, job, plan, does);
}

const isSystems = (error: unknown) =>
  error.isDiskFull ||
  error instanceof MustWait ||
  error instanceof StoreDown ||
  (error instanceof ClassifiedError && ['fatal', 'outage', 'limit'].includes(error.detail.kind));

/** The real `collect`, `announce` and `rollback`, and stand-ins for the rest, all under observation. */
export function standInsFor(process: Process) {
  const { world, occupants } = process;
  const deps = depsOf(process);

  async function observed(job: Job) {
    const { id, name, slot, context } = job;
    const { step, generation, attempt } = context;
    const run: Run = {
      ...{ ticket: id, name, step, generation, attempt, usd: 0, subject: subjectOf(id, context) },
      visit: world.visitOf(id, step),
      startedAt: world.time.now(),
    };
    world.runs.push(run);
    job.signal.addEventListener('abort', () => {
      run.wasShutDown = job.signal.reason?.why === 'shutdown';
    });
    if ((occupants.get(slot) ?? id) !== id || slot >= process.role.slots)
      world.violations.push(`A slot has two owners: ${id} and ${occupants.get(slot)}.`);
    occupants.set(slot, id);

    // Between the check and the write, anything may happen: the marker covers that. This is about a loss before it.
    const write: Job['write'] = (act) => {
      const hasLost = world.issue(id)?.context.step !== step;
      if (hasLost) world.reached.add('a write after losing the ticket');
      return job.write(() => {
        if (hasLost) world.violations.push(`A worker that had lost ${id} started a write in ${name}.`);
        world.outside.writer = run;
        const acting = act();
        world.outside.writer = null;
        return acting;
      });
    };
    try {
      return await perform(process, deps, { ...job, write }, run);
    } catch (error) {
      const isLate = world.time.now() >= Number(context.deadline);
      run.failure = isSystems(error) && !isLate ? 'system' : 'ticket';
      throw error;
    } finally {
      run.endedAt = world.time.now();
    }
  }
  return (name: string, job: TicketJob) => observed({ ...job, name });
}
