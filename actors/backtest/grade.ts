import { ArtifactTree } from '../../events/artifact-tree.ts';
import { messageOf } from '../../lib/errors.ts';
import { withoutSecrets } from '../../lib/secrets.ts';
import { shorten } from '../../lib/text.ts';
import { minute } from '../../lib/units.ts';
import type { EntryOf } from '../../machines/entry.ts';
import type { TicketContext } from '../../machines/ticket/context.ts';
import { isPhase } from '../../machines/ticket/phases.ts';
import type { Answer, FixedTicket, Grades } from '../../projections/backtest/record.ts';
import { timelineOf } from '../../projections/timeline.ts';
import { proofRecordSchema } from '../../proof/record.ts';
import { clip } from '../runtime/failures.ts';
import { applyPatch } from '../ticket/candidate.ts';
import { type AppDeps, known, type Subject } from '../ticket/deps.ts';
import { frozenSpec } from '../ticket/proving.ts';
import { openRunContext } from '../ticket/run-context.ts';
import { patchPath } from '../ticket/shared-artifacts.ts';
import { backtestLimits } from './limits.ts';
import { belongsToTests, judgeByRealTests, passedIn, unknown } from './real-tests.ts';

export function unrunnable(reason: string): Grades {
  const notRun = unknown('The ticket was not run.');
  const answers = { specPassesOnRealFix: notRun, realTestsPass: notRun, sameFiles: notRun };
  return {
    outcome: 'unrunnable',
    reason,
    lostAt: null,
    reproduced: false,
    ...answers,
    ours: null,
    real: null,
    minutes: 0,
  };
}

async function judgeSpec(deps: AppDeps, job: Subject, fix: string): Promise<Answer> {
  const confirmation = proofRecordSchema.parse(await job.artifacts.result('confirm'));
  const request = { ...(await openRunContext(deps, job)), spec: await frozenSpec(job), flaky: job.context.flaky };
  const validation = await deps.prover.validate({ ...request, confirmation, candidate: fix });
  return { value: passedIn(validation), reason: validation.reason };
}

async function describeChange({ repository, settings }: AppDeps, base: string, tree: string) {
  const patch = withoutSecrets(String(await repository.diff(base, tree)), settings.secrets);
  const files = (await repository.changes(base, tree)).map(({ path }) => path);
  return { files, patch: shorten(patch, backtestLimits.patchCharsMax) };
}

/** Tests and notes for people say nothing of where the bug was. */
export function compareFiles(ours: string[], real: string[]): Answer {
  const isCode = (path: string) => !belongsToTests(path) && !/(^|\/)(changelog[^/]*|[^/]+\.md)$/i.test(path);
  const onlyIn = (some: string[], others: string[], whose: string) => {
    const own = some.filter((path) => isCode(path) && !others.includes(path));
    return own.length > 0 ? [`Only ${whose} changes ${own.join(', ')}.`] : [];
  };
  const differences = [...onlyIn(ours, real, 'ours'), ...onlyIn(real, ours, 'the real fix')];
  return { value: differences.length === 0, reason: differences.join(' ') || 'Tests and Markdown files are left out.' };
}

/** Grades a ticket that has come to rest. The real fix must be in its repository by now, and no agent may run after. */
export async function grade(deps: AppDeps, id: string, fixed: FixedTicket, signal: AbortSignal): Promise<Grades> {
  const { runtime, repository, artifactStore, settings } = deps;
  const entries: EntryOf<'issue'>[] = [];
  await runtime.log.read({ of: { actor: 'issue', id } }, (entry) => {
    if (entry.actor === 'issue') entries.push(entry);
  });
  // A failed attempt forgets its spec and its fix.
  async function lastWith(has: (context: TicketContext) => boolean) {
    const context = entries.findLast((entry) => has(entry.context))?.context;
    return (
      context && { context, artifacts: await ArtifactTree.open(artifactStore, id, context.artifacts), slot: 0, signal }
    );
  }
  async function answer(judge: () => Promise<Answer>) {
    const { value, reason } = await judge().catch((error) => unknown(messageOf(error)));
    signal.throwIfAborted();
    await deps.slot(0).reset();
    return { value, reason: clip(withoutSecrets(reason, settings.secrets)) };
  }

  const { outcome, reason } = known(entries.at(-1)?.context.ending, 'outcome');
  const withSpec = await lastWith(({ spec, round }) => spec !== null && round > 0);
  const withFix = await lastWith(({ candidate }) => candidate !== null);
  const patch = await withFix?.artifacts.read(patchPath);
  const ourTree = patch && (await applyPatch(deps, fixed.base, patch));
  const ours = ourTree ? await describeChange(deps, fixed.base, ourTree) : null;
  const real = await describeChange(deps, fixed.base, await repository.restore(fixed.base, fixed.fix, fixed.files));
  const steps = timelineOf(entries).filter(({ what }) => isPhase(what) && what !== 'announce');
  const isProven = outcome === 'published' && withFix && ourTree && ours;
  const unproven = unknown('No fix of ours was proven.');
  return {
    ...{ outcome, reason, ours, real },
    ...(isProven && { reason: 'The fix is proven in a browser.' }),
    lostAt: isProven ? null : (steps.at(-1)?.what ?? 'collect'),
    reproduced: !!withSpec,
    specPassesOnRealFix: withSpec
      ? await answer(() => judgeSpec(deps, withSpec, fixed.fix))
      : unknown('No spec was frozen.'),
    realTestsPass: isProven ? await answer(() => judgeByRealTests(deps, withFix, fixed, ourTree)) : unproven,
    sameFiles: isProven ? compareFiles(ours.files, real.files) : unproven,
    minutes: steps.reduce((sum, { durationMs }) => sum + (durationMs ?? 0), 0) / minute,
  };
}
