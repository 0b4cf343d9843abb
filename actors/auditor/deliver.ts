import { chooseAuthor, markerTrailer } from '../../adapters/forges/forge.ts';
import { commitText, inlineCode, phrase, prose, title } from '../../adapters/forges/markdown.ts';
import { oneLine } from '../../lib/text.ts';
import type { AuditorContext } from '../../machines/auditor/context.ts';
import { detectionText } from '../../projections/audit/effect.ts';
import { improvementTitle, type Proposal, proposalTrailer, resolvesTrailer } from '../../projections/audit/proposal.ts';
import { type Comparison, describeComparison } from '../../projections/backtest/compare.ts';
import { definitions } from '../../projections/kpi/definitions.ts';
import { clip } from '../runtime/failures.ts';
import type { AuditorJob, Performer } from './deps.ts';
import { type Change, readProposal, readRoadmap, settingsOf } from './improve.ts';

/** Audits are numbered anew in a new log, so the artifact tree tells them apart. */
const markerOf = ({ published }: AuditorContext) => `audit/${published?.cycle}/${published?.artifacts.slice(0, 8)}`;

const readChange = async ({ artifacts }: AuditorJob, { id }: Proposal) =>
  (await artifacts.result<Change>(`changes/${id}`)) as Change;

const trailersOf = ({ id, limitation }: Proposal, { resolves }: Change) => [
  proposalTrailer(id),
  ...(resolves && limitation ? [resolvesTrailer(limitation)] : []),
];

/** On one line after a label, so that no model's words can pass for a trailer. */
const summaryOf = ({ summary }: Change) => `The agent's summary: ${oneLine(clip(summary))}`;

export const commit: Performer = async (deps, job) => {
  const proposal = await readProposal(job);
  const change = await readChange(job, proposal);
  const trailers = [...trailersOf(proposal, change), markerTrailer(markerOf(job.context))].join('\n');
  const { tree, head } = job.context.improvement;
  return {
    head: await (await deps.home()).repository.commit({
      tree: String(tree),
      parent: String(head),
      message: `${title(proposal.title)}\n\n${commitText(summaryOf(change))}\n\n${trailers}\n`,
      author: {
        ...(await chooseAuthor((await deps.home()).forge, settingsOf(deps).author, job.signal)),
        at: deps.runtime.clock.now(),
      },
    }),
  };
};

/** It was made before this pull request, so it measures these changes only if someone ran it with them. */
const cite = (comparison: Comparison) =>
  `## The latest backtests\n\n${phrase(describeComparison(comparison))} To measure this pull request on the same tickets, run ${inlineCode(`issue-fixer backtest --against ${comparison.after}`)} on its branch.`;

async function describe(job: AuditorJob, gate: string, comparison: Comparison | null) {
  const { improvement, dropped } = job.context;
  const [parts, trailers, left] = [[], [], []] as [string[], string[], string[]];
  for (const proposal of await readRoadmap(job)) {
    const { id, test, mode } = proposal;
    if (!improvement.committed.includes(id)) {
      const why = dropped[id] ?? (mode === 'observe' ? 'For observation only.' : 'For people to do.');
      left.push(`- ${id}, ${phrase(proposal.title)}: ${phrase(why)}`);
      continue;
    }
    const change = await readChange(job, proposal);
    const judged = test ? `To be judged on "${definitions[test.target].title}": ${detectionText(test.detection)}.` : '';
    parts.push(`## ${id}: ${phrase(proposal.title)}`, prose(proposal.change), phrase(summaryOf(change)), judged);
    trailers.push(...trailersOf(proposal, change));
  }
  return [
    `From the roadmap of audit ${improvement.cycle}. A model wrote each change, and each passed ${inlineCode(gate)} in the sandbox. Whether they help is not known yet.`,
    ...parts,
    comparison && cite(comparison),
    left.length > 0 ? `## Not in this pull request\n\n${left.join('\n')}` : '',
    'If you squash, keep the title or these lines in the message. Later audits find the changes by them.',
    `\`\`\`\n${trailers.join('\n')}\n\`\`\``,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Always a draft. Nothing in the product can merge one. */
export const publish: Performer = async (deps, job) => {
  const { context, signal } = job;
  const { cycle, head, committed } = context.improvement;
  const home = await deps.home();
  const marker = markerOf(context);
  const branch = `issue-fixer/audit-${cycle}`;
  const description = await describe(job, settingsOf(deps).gate, await deps.latestComparison());
  await job.artifacts.replace('publish', { 'description.md': Buffer.from(description) });
  const proposal = { marker, branch, baseBranch: home.baseBranch, commit: String(head), onto: null, description };
  const landed = await home.forge.publish({ ...proposal, title: improvementTitle(committed), draft: true }, signal);
  return { publication: { branch: landed.branch, head: landed.head, pullRequest: landed.pullRequest, draft: true } };
};
