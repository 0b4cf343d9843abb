import { z } from 'zod';
import type { ArtifactTree } from '../../events/artifact-tree.ts';
import { oneLine } from '../../lib/text.ts';
import { minute } from '../../lib/units.ts';
import type { WorkState } from '../../machines/ticket/phases.ts';
import { inFull } from '../../proof/checks/run-checks.ts';
import { proofLimits } from '../../proof/limits.ts';
import { readSuite } from '../../proof/suite/read.ts';
import { inputsAmong, type TicketValues } from '../agent/prompts.ts';
import { readChallengeRuns } from './challenge-specs.ts';
import type { PhaseDeps, TicketJob } from './deps.ts';
import { readConfirmation } from './proving.ts';
import { otherAppsOf, type TicketRunContext } from './run-context.ts';
import { readTicketText } from './shared-artifacts.ts';

const points = z.array(z.string()).default([]);
const concernsSchema = z.object({
  doubts: points,
  related: points,
  concerns: points,
  alternatives: z.array(z.object({ drawback: z.string() })).default([]),
});

/** All that the phases before `fix` warned of, also in a critique that a second one has replaced. */
async function listConcerns(artifacts: ArtifactTree) {
  const read = async (folder: string) => concernsSchema.parse((await artifacts.result(folder)) ?? {});
  const labelled = (label: string, texts: string[]) => texts.map((text) => `${label}: ${oneLine(text)}`);
  const drawbacks = (await read('plan')).alternatives.slice(0, 1).map(({ drawback }) => drawback);
  const concerns = [...(await read('critique/first')).concerns, ...(await read('critique')).concerns];
  return [
    ...labelled('A doubt about the spec', (await read('compare')).doubts),
    ...labelled('Code that must keep working', (await read('analyze')).related),
    ...labelled("The plan's drawback", drawbacks),
    ...labelled('A concern of a critique', [...new Set(concerns)]),
  ];
}

/** `context.feedback` lasts for one phase, so the later ones of a round are told how the last round ended. */
async function findProblem({ context, artifacts }: TicketJob, inputs: string[]) {
  const lastRound = inputs.findLast((path) => /^rounds\/\d+\/why\.md$/.test(path));
  const isRedoing = context.rounds > 1 && context.candidate === null && !inputs.includes('feedback/review.md');
  const why = isRedoing && lastRound && String(await artifacts.require(lastRound)).trim();
  return [...new Set([why, context.feedback?.trim(), context.lastFailure])].filter(Boolean).join('\n\n') || null;
}

async function describeSuite(runContext: TicketRunContext): Promise<TicketValues['suite']> {
  const { suite } = runContext.app;
  if (!suite) return null;
  const { testFolder, suffix } = (await readSuite(runContext, suite)).config;
  const imports = suite.imports.map((glob) => `\`${glob}\``).join(', ') || null;
  return { config: suite.config ?? null, imports, folder: testFolder, isJavaScript: suffix.endsWith('js') };
}

/** What a phase's template is filled with. `inputs` are the paths of the files that its agent is given. */
export async function promptValues(
  deps: PhaseDeps,
  job: TicketJob,
  runContext: TicketRunContext,
  { phase, inputs }: { phase: WorkState; inputs: string[] },
): Promise<TicketValues> {
  const { repository, settings } = deps;
  const { context, artifacts } = job;
  const { base, app } = runContext;
  const [agents, claude] = await Promise.all(['AGENTS.md', 'CLAUDE.md'].map((path) => repository.readFile(base, path)));
  // One is often only a pointer to the other.
  const guidance = [...new Set([agents, claude].filter(Boolean).map(String))].join('\n\n');
  const outcomes = (await readChallengeRuns(artifacts)).map(({ outcome }) => outcome);
  return {
    ticket: await readTicketText(artifacts),
    problem: await findProblem(job, inputs),
    round: Math.max(context.round, 1),
    hasSpec: context.spec !== null,
    comesAndGoes: context.spec !== null && (await readConfirmation(job))?.intermittent === true,
    guidance: guidance || null,
    otherApps:
      otherAppsOf(deps, app)
        .map(({ name }) => name)
        .join(', ') || null,
    checks: settings.checks.map((check) => inFull(check).run),
    suite: phase === 'reproduce' || phase === 'challenge' ? await describeSuite(runContext) : null,
    has: inputsAmong(inputs),
    holdsFix: context.candidate !== null || context.publication !== null,
    minutes: Number((settings.budgetMs(phase) / minute).toFixed(1)),
    specMinutes: proofLimits.specRunMs / minute,
    objections: {
      regressed: outcomes.includes('regressed'),
      incomplete: outcomes.includes('incomplete'),
      silenced: context.silencesTests,
    },
    concerns: (await listConcerns(artifacts)).join('\n') || null,
  };
}
