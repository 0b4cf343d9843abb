import { randomUUID } from 'node:crypto';
import { ArtifactTree } from '../../events/artifact-tree.ts';
import type { Caps } from '../../events/limits.ts';
import { within } from '../../lib/signals.ts';
import { minutesOf } from '../../lib/text.ts';
import { isAppHold } from '../../machines/breaker.ts';
import type { TicketContext } from '../../machines/ticket/context.ts';
import { owesWork } from '../../machines/ticket/phases.ts';
import { sleep } from '../runtime/clock.ts';
import { MustWait } from '../runtime/failures.ts';
import { Stopped } from '../steps/conclude.ts';
import type { Blocker } from '../steps/gate.ts';
import { type RunnerDeps, StepRunner } from '../steps/runner.ts';
import type { Workflow } from '../steps/step.ts';
import type { PhaseDeps } from '../ticket/deps.ts';
import { stepSettings } from '../ticket/perform.ts';
import { openRunContext, requireHealthyBase } from '../ticket/run-context.ts';
import { ticketWorkflow } from '../ticket/workflow.ts';

export interface Driving extends Pick<RunnerDeps, 'watchDisk' | 'liveSteps'> {
  /** Asked before each step. */
  caps(): Promise<Caps>;
  /** No step starts after the first, and the second ends the one that runs. */
  draining: AbortSignal;
  stopping: AbortSignal;
  say(message: string): void;
}

export type End =
  { kind: 'rested' | 'stopped' } | { kind: 'unrunnable'; reason: string } | { kind: 'blocked'; blocker: Blocker };

const isBrokenBase = (error: unknown): error is MustWait => error instanceof MustWait && isAppHold(error.key);

/** Why the old commit does not install or start, or null. Asked before any agent is paid. */
async function probeBase(deps: PhaseDeps, id: string, context: TicketContext, stopping: AbortSignal) {
  const artifacts = await ArtifactTree.open(deps.artifactStore, id, context.artifacts);
  const allowedMs = deps.settings.budgetMs('prepare');
  return within(allowedMs, stopping, async (signal) => {
    const subject = { context, artifacts, slot: 0, signal };
    try {
      // Only `triage` can say whether a broken page is the ticket's very bug, so `prepare` judges that afterwards.
      await requireHealthyBase(deps, subject, await openRunContext(deps, subject), { mayBeBrokenOnLoad: true });
      return null;
    } catch (error) {
      if (stopping.aborted) return null;
      if (signal.aborted) return `It was not set up and serving within ${minutesOf(allowedMs)} (minutes.prepare).`;
      if (isBrokenBase(error)) return error.message;
      throw error;
    }
  });
}

/** A base that does not run holds a live app's tickets. Here each ticket has its own base, and only it is given up. */
function withoutAppHolds(workflow: Workflow<TicketContext>, onBroken: (reason: string) => void): typeof workflow {
  function divert<Failure>(error: Failure) {
    if (!isBrokenBase(error)) return error;
    onBroken(error.message);
    return new Stopped('shutdown', error.message);
  }
  return {
    ...workflow,
    async stepFor(state, breaker) {
      const step = await workflow.stepFor(state, breaker);
      return {
        ...step,
        timeoutError: () => divert(step.timeoutError?.()),
        perform: (job) => step.perform(job).catch((error) => Promise.reject(divert(error))),
      };
    },
  };
}

/** Takes an admitted ticket through its workflow in the first slot. Outages are waited out, and a spent cap is not. */
export async function driveTicket(deps: PhaseDeps, id: string, driving: Driving): Promise<End> {
  const { runtime, artifactStore } = deps;
  const { draining, stopping, watchDisk, liveSteps } = driving;
  const claim = { worker: `backtest/${randomUUID()}`, lease: 0 };
  const currentSettings = async () => stepSettings(deps, await driving.caps());
  let broken: string | null = null;
  const workflow = withoutAppHolds(
    ticketWorkflow({ runtime, currentSettings }, { id, slot: 0, ...claim }),
    (reason) => {
      broken = reason;
    },
  );
  const runner = new StepRunner({ runtime, artifactStore, watchDisk, liveSteps }, workflow, draining);
  stopping.addEventListener('abort', runner.stop);
  try {
    for (let isProbed = false; ; ) {
      const ticket = await runtime.send('issue', id, { type: 'claimed', ...claim });
      if (!owesWork(ticket.state)) return { kind: 'rested' };
      if (broken !== null) return { kind: 'unrunnable', reason: broken };
      if (draining.aborted) return { kind: 'stopped' };
      if (!isProbed && ticket.context.base) {
        driving.say(`Setting up and starting ${ticket.context.app} at ${ticket.context.base.slice(0, 7)}.`);
        broken = await probeBase(deps, id, ticket.context, stopping);
        isProbed = true;
        continue;
      }
      const next = await runner.run(ticket);
      if (!('blocker' in next)) continue;
      const { blocker } = next;
      if (!blocker.until || blocker.key === 'budget') return { kind: 'blocked', blocker };
      await sleep(runtime.clock, blocker.until - runtime.clock.now(), draining);
    }
  } finally {
    stopping.removeEventListener('abort', runner.stop);
  }
}
