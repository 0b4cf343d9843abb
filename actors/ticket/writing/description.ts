import * as markdown from '../../../adapters/forges/markdown.ts';
import { trackerKindFor } from '../../../adapters/trackers/kinds.ts';
import { picturesBeside } from '../../../adapters/trackers/notice-markdown.ts';
import { limits } from '../../../events/limits.ts';
import type { Change } from '../../../lib/git/repository.ts';
import { count, shellWord, shorten } from '../../../lib/text.ts';
import { dollars } from '../../../machines/ledger.ts';
import { withoutCallLog } from '../../../proof/in-words.ts';
import type { ProofRecord, Side } from '../../../proof/runs.ts';
import type { Target } from '../../settings.ts';
import { ticketLimits } from '../limits.ts';
import type { Overlap } from '../overlaps.ts';
import { describeIntroduction, describeReach } from './advice.ts';
import {
  describeCounting,
  describeDiscarded,
  describeRemovedErrors,
  describeSteps,
  errorBlock,
  outcomesOn,
  tally,
} from './proof-parts.ts';
import type { TicketResults } from './results.ts';

export interface Details {
  changes: Change[];
  /** Where the commit keeps the spec, if it does. */
  specPath: string | null;
  app: Target;
  overlaps: Overlap[];
  /** As the forge says. */
  closesTicketsOf?: string;
  /** The repository's own pull request template. */
  template: string | null;
  spent: { runs: number; usd: number };
  /** Whether the pictures lie beside the description, as they do in the evidence folder. */
  pictures: 'beside' | 'elsewhere';
}

type Block = string | false | null | undefined;

const { codeBlock, inlineCode, tableCell } = markdown;
const prose = (text: string) => markdown.prose(shorten(withoutCallLog(text), limits.reasonCharsMax));
const phrase = (text: string) => markdown.phrase(shorten(withoutCallLog(text), limits.titleCharsMax));
const blocks = (...parts: Block[]) => parts.filter(Boolean).join('\n\n');
const section = (title: string, ...parts: Block[]) => parts.some(Boolean) && blocks(`## ${title}`, ...parts);
const folded = (summary: string, body: string) => `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;

function list(items: Block[]) {
  const all = items.filter(Boolean);
  const more = all.length - ticketLimits.describedItemsMax;
  return [...all.slice(0, ticketLimits.describedItemsMax), ...(more > 0 ? [`and ${more} more`] : [])]
    .map((item) => `- ${item}`)
    .join('\n');
}

function warnings({ runs, context }: TicketResults) {
  if (!runs)
    return '> **Draft: no test proves this fix.** No spec could show the bug. A person tried the fix and confirmed it, on a recording.';
  const requests = runs.invented.slice(0, ticketLimits.describedItemsMax).map(inlineCode).join(', ');
  return blocks(
    runs.intermittent &&
      `> **Draft: this bug comes and goes, so the fix is proven by counting.** ${describeCounting(runs)}`,
    runs.inventsAnswers &&
      `> **Draft: the spec invents its backend's answers** (${requests}), so it proves the fix only for those answers.`,
    context.flaky &&
      !runs.intermittent &&
      '> Two runs of the spec on one tree once disagreed, so each side had to be consistent ten times.',
  );
}

function fixSection({ fix, plan, patch }: TicketResults, { changes }: Details) {
  const others = plan?.alternatives.slice(1, 4) ?? [];
  const isShort = patch && patch.length <= ticketLimits.describedPatchCharsMax;
  return section(
    'Fix',
    fix && prose(fix.summary),
    list(changes.map(({ path, added, removed }) => `${inlineCode(path)} (+${added} −${removed})`)),
    plan && `**Why this way.** ${prose(plan.reason)}`,
    list(others.map(({ approach, drawback }) => `Not chosen: ${phrase(approach)} ${phrase(drawback)}`)),
    isShort && folded('The diff', codeBlock(patch, 'diff')),
  );
}

function runsTable({ runs }: ProofRecord, base: string) {
  const sides: Record<Side, string> = {
    base: `Before (${base.slice(0, 7)})`,
    candidate: 'With the fix',
    reverted: 'Fix taken away again',
  };
  const rows = Object.entries(sides).flatMap(([side, label]) => {
    const own = runs.filter((run) => run.side === side);
    const telling = own.find(({ outcome }) => outcome === 'failed') ?? own[0];
    if (!telling) return [];
    return `| ${label} | ${tally(outcomesOn(own, telling.side))} | ${tableCell(shorten(telling.detail, limits.titleCharsMax))} |`;
  });
  return ['| Code | Runs | Assertion |', '|---|---|---|', ...rows].join('\n');
}

function describePictures({ pictures, context: { ticket } }: TicketResults, details: Details) {
  if (pictures && details.pictures === 'beside') return picturesBeside;
  const command = inlineCode(`issue-fixer show ${ticket.key}`);
  if (!trackerKindFor(ticket)?.takesFiles)
    return `For the before and after pictures and recordings, run ${command} where Issue-Fixer runs.`;
  return `The before and after pictures and recordings are attached to [the ticket](${ticket.location}).`;
}

function howToRun({ spec, context }: TicketResults, { specPath, app }: Details) {
  if (!spec) return null;
  const path = specPath ?? 'repro.spec.ts';
  const isShown = spec.length <= ticketLimits.describedSpecCharsMax;
  const where = specPath
    ? `The spec is in this change, as ${inlineCode(path)}.`
    : `Save the spec ${isShown ? 'below' : "from the ticket's evidence"} as ${inlineCode(path)}.`;
  const uploads = /['"`](\.\/)?attachments\//.test(spec)
    ? " Put the ticket's files in a folder `attachments` beside it."
    : '';
  const name = [app.name, app.environment].filter(Boolean).join('/');
  return blocks(
    `${where}${uploads} To repeat the proof, check this branch out and run the command below. It starts the app itself, and needs no key.`,
    codeBlock(`issue-fixer prove ${shellWord(path)} --base ${context.base} --fix HEAD --app ${shellWord(name)}`, 'sh'),
    isShown && folded('The spec', codeBlock(spec, 'ts')),
  );
}

function proofSection(results: TicketResults, details: Details) {
  const { runs, context } = results;
  if (!runs)
    return section(
      'Proof',
      'A person tried this change, and confirmed that the bug is gone.',
      describePictures(results, details),
    );
  return section(
    'Proof',
    `Issue-Fixer's own code ran the same spec in ${phrase(runs.browser)}, on clean checkouts with fresh servers.`,
    runsTable(runs, context.base ?? ''),
    describeDiscarded(runs),
    describeSteps(runs),
    runs.assertion && blocks('Without the fix:', errorBlock(runs.assertion.message)),
    describeRemovedErrors(runs),
    describeReach(results.reach),
    describePictures(results, details),
    howToRun(results, details),
  );
}

const describeCheck = ({ command, summary }: TicketResults['checks'][number]) =>
  `${inlineCode(command)} ${phrase(summary)}`;

function checkedSection({ checks, challenges, earlierRounds }: TicketResults) {
  const named = (wanted: string) =>
    challenges.filter(({ outcome }) => outcome === wanted).map(({ name }) => inlineCode(name));
  const [held, fixed] = [named('held'), named('fixed')];
  return section(
    'Also checked',
    list([
      ...checks.filter(({ outcome }) => outcome !== 'fails on both').map(describeCheck),
      held.length > 0 && `${count(held.length, 'spec')} written to break this fix passed with it: ${held.join(', ')}`,
      fixed.length > 0 &&
        `${count(fixed.length, 'more spec')} failed without the fix, and passed with it: ${fixed.join(', ')}`,
      ...earlierRounds.map((why) => `An earlier round: ${phrase(why.split('\n')[0] ?? '')}`),
    ]),
  );
}

function beforeMergeSection({ silencedTests, challenges, ignoredFiles }: TicketResults, { overlaps }: Details) {
  const intended = challenges.filter(({ outcome }) => outcome === 'regressed');
  const unrelated = challenges.filter(({ outcome }) => outcome === 'incomplete');
  return section(
    'Before you merge',
    list([
      ...silencedTests.map(
        ({ name, how }) => `The ticket changes what a test held: ${inlineCode(name)} ${phrase(how)}.`,
      ),
      ...intended.map(
        ({ name, reason }) =>
          `This changes behaviour that worked before, as the ticket asks: ${inlineCode(name)} ${phrase(reason)}`,
      ),
      ...unrelated.map(
        ({ name, reason }) =>
          `This still fails, and the review found it to be no part of this bug: ${inlineCode(name)} ${phrase(reason)}`,
      ),
      ignoredFiles.length > 0 &&
        `The agent also made files that git ignores, and the fix was proven without them: ${ignoredFiles.map(inlineCode).join(', ')}`,
      ...overlaps.map(({ url, branch, title }) =>
        url
          ? `Another open pull request touches the same files: ${phrase(title)} (${url})`
          : `The unmerged branch ${inlineCode(branch)} touches the same files: ${phrase(title)}`,
      ),
    ]),
  );
}

function uncheckedSection({ review, checks, challenges, skipped, runs }: TicketResults) {
  const inconclusive = challenges.filter(({ outcome }) => outcome === 'inconclusive');
  return section(
    'Not checked',
    list([
      runs && 'Other browsers than Chromium.',
      ...(runs?.refused ?? []).map(prose),
      checks.length === 0 && "The repository's own lint, types and tests: no `checks` are configured.",
      ...checks.filter(({ outcome }) => outcome === 'fails on both').map(describeCheck),
      challenges.length === 0 && 'Side effects in the browser: no spec was written to break this fix.',
      ...inconclusive.map(({ name, reason }) => `${inlineCode(name)} showed nothing: ${phrase(reason)}`),
      ...(review?.notChecked ?? []).map(phrase),
      ...skipped.map((line) => `Part of the ticket could not be read: ${phrase(line)}`),
    ]),
  );
}

/** What a reviewer reads. Code gives every figure in it, and all that a ticket or a model said is made harmless. */
export function describeFix(results: TicketResults, details: Details) {
  const { context, comparison, watched, analysis } = results;
  const { key, title, source, location } = context.ticket;
  const symptom = (context.spec && comparison?.symptom) || watched?.observed;
  const cost = `${count(details.spent.runs, 'agent run')}, ${count(context.rounds, 'round')}, ${dollars(details.spent.usd)}`;
  return `${blocks(
    warnings(results),
    `For ${source === 'file' ? inlineCode(key) : `[${phrase(key)}](${location})`}: ${phrase(title)}`,
    source === details.closesTicketsOf && trackerKindFor(context.ticket)?.closingLine?.(location),
    section('Symptom', symptom && prose(symptom)),
    section(
      'Cause',
      analysis && prose(analysis.cause),
      results.introduction && describeIntroduction(results.introduction),
    ),
    fixSection(results, details),
    proofSection(results, details),
    beforeMergeSection(results, details),
    checkedSection(results),
    uncheckedSection(results),
    `Made by Issue-Fixer: ${cost}. A model wrote the change and the prose; code ran the proof and gave the figures.`,
    details.template && blocks('---', shorten(details.template, ticketLimits.describedPatchCharsMax)),
  )}\n`;
}
