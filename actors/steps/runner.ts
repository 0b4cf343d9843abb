import { ArtifactTree } from '../../events/artifact-tree.ts';
import type { ArtifactStore } from '../../events/artifacts.ts';
import { limits } from '../../events/limits.ts';
import type { LiveSteps } from '../../events/live.ts';
import { messageOf } from '../../lib/errors.ts';
import { checkMayWrite, fence } from '../../lib/fence.ts';
import type { BreakerContext } from '../../machines/breaker.ts';
import { shared } from '../../machines/machines.ts';
import type { State } from '../../machines/state.ts';
import { sleep, unlessStuck } from '../runtime/clock.ts';
import { waitForRoom } from '../runtime/failures.ts';
import { type Runtime, Unreadable } from '../runtime/runtime.ts';
import type { Conclusion } from './conclude.ts';
import { concludeError, concludeResult, describeEnd, Stopped } from './conclude.ts';
import type { Blocker } from './gate.ts';
import { blockerOf } from './gate.ts';
import { LiveReport } from './live.ts';
import type { Permit } from './permit.ts';
import { askPermit } from './permit.ts';
import type { Job, Step, Workflow } from './step.ts';

export interface RunnerDeps {
  runtime: Runtime;
  artifactStore: ArtifactStore;
  liveSteps?: LiveSteps;
  /** Watches the disk during one run of a workflow's step. A full one shows as all sorts of errors and verdicts. */
  watchDisk?(id: string): Disposable & { wasFull(end: { failed: boolean; text: string }): Promise<boolean> };
}

const probePassed: Conclusion['event'] = { type: 'phase.interrupted', cause: 'wait', reason: 'The app runs again.' };

/** Takes a workflow's steps through gate, reserve, perform and settle. Every workflow runs on this. */
export class StepRunner<Context extends { step: number; artifacts: string | null }> {
  readonly #deps: RunnerDeps;
  readonly #workflow: Workflow<Context>;
  readonly #draining: AbortSignal;
  #running: { step: number; controller: AbortController } | null = null;

  /** No further step starts once `draining` aborts. */
  constructor(deps: RunnerDeps, workflow: Workflow<Context>, draining: AbortSignal) {
    this.#deps = deps;
    this.#workflow = workflow;
    this.#draining = draining;
  }

  /** Runs the step that this state owes, and gives the state after it, or why it may not start. */
  async run(state: State<Context>): Promise<State<Context> | { blocker: Blocker }> {
    const { runtime } = this.#deps;
    const breaker = (await runtime.load('breaker', shared)).context;
    const blocker = blockerOf(breaker, this.#workflow.waitsFor(state, breaker), runtime.clock.now());
    if (blocker) return { blocker };
    const step = await this.#workflow.stepFor(state, breaker);
    if (this.#draining.aborted) return state;
    return this.#runStep(state, step, breaker).catch((error) => {
      if (!(error instanceof Unreadable) || error.kind !== 'ledger') throw error;
      return this.#workflow.send({
        type: 'parked',
        step: state.context.step,
        phase: state.state,
        reason: error.message,
      });
    });
  }

  /** Ends the running step. It runs again later, at no cost. */
  readonly stop = () => this.#running?.controller.abort(new Stopped('shutdown', 'The process was asked to stop.'));

  /** Aborts the running step if the workflow has moved on: it was cancelled or edited, or another process has it. */
  async checkStillWanted() {
    const running = this.#running;
    if (!running) return;
    try {
      const { context } = await this.#workflow.load();
      if (context.step !== running.step) throw new Stopped('moved on', `The ${this.#workflow.noun} has moved on.`);
    } catch (error) {
      // A process that cannot tell must assume that it has lost the step.
      running.controller.abort(error);
    }
  }

  async #runStep({ state: phase, context }: State<Context>, step: Step<Context>, breaker: BreakerContext) {
    const { runtime, liveSteps } = this.#deps;
    const workflow = this.#workflow;
    const stamp = { step: context.step, phase };
    const began = runtime.clock.now();
    const deadline = began + step.allowedMs;
    const { allowance, caps } = step;
    const request = { id: workflow.id, noun: workflow.noun, step: stamp.step, allowance, caps, deadline };
    const permit = await askPermit(runtime, { ...request, ...workflow.attempt(context) });
    if (permit.kind === 'refused') return workflow.send({ type: 'cap.reached', ...stamp, reason: permit.reason });
    if (permit.kind === 'later') {
      await sleep(runtime.clock, limits.budgetRetryMs, this.#draining);
      return workflow.load();
    }

    const agent = { usesAgent: allowance === 'run', model: step.model ?? undefined };
    const started = await workflow.send({ type: 'phase.started', ...stamp, deadline, ...agent });
    const hasMovedOn = started.context.step !== stamp.step;
    if (hasMovedOn) await permit.settle('allowance');
    if (hasMovedOn || !workflow.owns(started.context)) return started;

    const logger = runtime.logger.child({ ...workflow.logFields(context), phase });
    logger.debug('Started.');
    const live = liveSteps && new LiveReport(liveSteps, runtime.clock, workflow.id, stamp.step);
    const {
      event: end,
      returned,
      breaker: news,
    } = await this.#perform(step, started.context, permit, deadline, { logger, live });
    if (end.type !== 'phase.completed') await live?.keep();
    const event = step.isProbe && end.type === 'phase.completed' ? probePassed : end;
    logger.debug(`Recording: ${describeEnd(event)}`);

    // The breaker hears first, so that no other step starts on what has just been found dead.
    const keys =
      end.type === 'phase.completed' ? ['store' as const, ...step.clears].filter((key) => breaker.holds[key]) : [];
    const scoped = news && 'key' in news && news.key === 'agent' ? { ...news, ...step.agentHold } : news;
    if (scoped) await runtime.send('breaker', shared, scoped.type === 'outage.seen' ? { ...scoped, began } : scoped);
    if (keys.length > 0) await runtime.send('breaker', shared, { type: 'recovered', keys, began });
    await permit.settle(returned);
    const costUsd = permit.costUsd() || undefined;
    const ended = await workflow.send({ ...event, ...stamp, costUsd });
    if (end.type === 'phase.completed') await live?.discard();
    // Not sooner, or the logs could tell of a result that a kill then loses.
    logger.info({ costUsd }, describeEnd(event));
    if (ended.context.step !== stamp.step) return ended;

    const reason = `The ${phase} phase answered ${event.verdict ?? event.type}, which the ${workflow.noun}'s machine cannot take here. This is a fault in issue-fixer.`;
    return workflow.send({ type: 'parked', ...stamp, reason });
  }

  async #perform(
    step: Step<Context>,
    context: Context,
    permit: Permit,
    deadline: number,
    { logger, live }: Pick<Job<Context>, 'logger' | 'live'>,
  ): Promise<Conclusion> {
    const { runtime, artifactStore, watchDisk } = this.#deps;
    const { id } = this.#workflow;
    const controller = new AbortController();
    const { signal } = controller;
    const cancelDeadline = runtime.clock.after(deadline - runtime.clock.now(), () =>
      controller.abort(step.timeoutError?.() ?? new Stopped('deadline', 'It ran past its time budget.')),
    );
    this.#running = { step: context.step, controller };
    // Asked to stop since the last check, the step has not begun and nothing is lost by ending it.
    if (this.#draining.aborted) this.stop();
    fence(signal, async () => {
      if ((await step.mayWrite?.()) === false) controller.abort(new Stopped('shutdown', 'The settings have changed.'));
      // An answer that was slow to reach us may be from before a freeze.
      for (let askedAt = -Infinity; !signal.aborted && runtime.clock.now() - askedAt > limits.leaseMs / 2; ) {
        askedAt = runtime.clock.now();
        await this.checkStillWanted();
      }
    });
    const write: Job<Context>['write'] = async (act) => {
      await checkMayWrite(signal);
      return act();
    };

    using disk = watchDisk?.(id);
    let artifacts: ArtifactTree | undefined;
    try {
      artifacts = await ArtifactTree.open(artifactStore, id, context.artifacts);
      signal.throwIfAborted();
      const meter = (usd: number) => {
        permit.meter(usd);
        live?.showCost(permit.costUsd());
      };
      const job = { id, context, artifacts, signal, logger, live, budgetUsd: permit.budgetUsd, meter, write };
      const result = await unlessStuck(runtime.clock, limits.abandonMs, signal, step.perform(job));
      // An outside write that has been made stands. Any other result may be the full disk's doing.
      const hasWritten = step.allowance === 'write' || step.allowance === 'closing write';
      if (!hasWritten && (await disk?.wasFull({ failed: false, text: result.reason ?? '' })))
        return concludeError(waitForRoom('The step will run again.'), { rationed: false });
      return concludeResult({ ...result, artifacts: await artifacts.save() });
    } catch (error) {
      if (error instanceof TypeError || error instanceof RangeError) logger.error(error.stack);
      const cause = signal.aborted ? signal.reason : error;
      const wasCalledOff = cause instanceof Stopped && cause.why !== 'deadline';
      const isFull = !wasCalledOff && (await disk?.wasFull({ failed: true, text: messageOf(cause) }));
      return concludeError(isFull ? waitForRoom(messageOf(cause)) : cause, {
        artifacts: await artifacts?.save().catch(() => undefined),
        // A run that spent nothing brings no cap nearer, so it has to count, or it could be repeated for ever.
        rationed: permit.rationed && permit.costUsd() > 0,
      });
    } finally {
      cancelDeadline();
      this.#running = null;
    }
  }
}
