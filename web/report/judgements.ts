import { limits } from '../../events/limits.ts';
import { detectionText } from '../../projections/audit/effect.ts';
import type { Findings } from '../../projections/audit/findings.ts';
import { type Limitation, rules } from '../../projections/audit/limitations.ts';
import { type Proposal, proposalTrailer, type Review, verdictText } from '../../projections/audit/proposal.ts';
import { definitions } from '../../projections/kpi/definitions.ts';
import { amountText, dateText, figureText } from '../../projections/kpi/figure.ts';
import { projectionLimits } from '../../projections/limits.ts';
import { type Block, type Card, finding, note } from './blocks.ts';
import type { Tone } from './charts.ts';

export const days = (ms: number) => `${ms / 86_400_000} days`;
export const pText = (p: number) => (p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`);

const tones: Partial<Record<Review['label'], Tone>> = {
  improved: 'good',
  worse: 'bad',
  reverted: 'bad',
  deferred: 'warn',
};

function reviewFacts({ proposal, landing, evidence, label }: Review, all: Review[]) {
  if (label === 'unknown') return ['The commits could not be read.'];
  const landed = landing && `Commit ${landing.commit.slice(0, 7)} reached the base branch on ${dateText(landing.at)}.`;
  if (label === 'not tested') return [landed, 'A longer budget cuts timeouts by definition, so no effect is claimed.'];
  if (!landing) return [`No commit on the base branch carries "${proposalTrailer(proposal.id)}".`];
  if (!evidence) return [landed];
  const { after, p, detection } = evidence;
  const beside = all
    .filter((other) => other.proposal !== proposal && other.proposal.test?.target === proposal.test?.target)
    .filter((other) => Math.abs((other.landing?.at ?? Infinity) - landing.at) < limits.auditCycleMs)
    .map((other) => other.proposal.id);
  return [
    landed,

    p !== null && `Fisher's exact test, adjusted for the other changes: ${pText(p)}.`,
    detection.needed !== null &&
      `A change to ${amountText(detection.to, 'rate')} takes a sample of ${detection.needed} to tell, and there are ${after.of}.`,
    beside.length > 0 && `It cannot be told apart from ${beside.join(', ')}, which came at about the same time.`,
  ];
}

/** The last roadmap, and older changes whose verdict is new or still to come. */
function currentReviews({ reviews, cycle }: Findings) {
  const newest = Math.max(...reviews.map((review) => review.cycle));
  return reviews
    .filter((review) => (review.settledIn ?? cycle) === cycle && (review.landing || review.cycle === newest))
    .sort((one, other) => Number(!one.landing) - Number(!other.landing) || other.cycle - one.cycle);
}

export function followUpText(findings: Findings) {
  const labels = currentReviews(findings).map(({ label }) => label);
  const counts = [...new Set(labels)].map((label) => `${labels.filter((other) => other === label).length} ${label}`);
  return labels.length === 0 ? 'There are no earlier proposals to follow up.' : `${counts.join(', ')}.`;
}

const evidenceBars = ({ evidence }: Review) =>
  evidence
    ? [
        { label: `${evidence.before.title}, before`, figure: evidence.before, tone: 'plain' as const },
        { label: 'After', figure: evidence.after },
      ]
    : undefined;

export function followUpBlocks(findings: Findings): Block[] {
  const { reviews } = findings;
  const shown = currentReviews(findings);
  if (shown.length === 0) return [finding(followUpText(findings))];
  const cards = shown.map((review) => ({
    title: `${review.proposal.id} ${review.proposal.title}`,
    badge: verdictText(review),
    tone: tones[review.label] ?? 'plain',
    bars: evidenceBars(review),
    facts: reviewFacts(review, reviews).filter((fact): fact is string => !!fact),
  }));
  return [
    { kind: 'cards', cards },
    note(
      `Code gives these labels. It compares the tickets from before and after each change, leaving out the last ${days(projectionLimits.auditMaturityMs)}. Anything else that changed at the same time shows up too.`,
    ),
  ];
}

function limitationCard({ title, figure, severity, status, note: said }: Limitation): Card {
  const labels = { open: '', claimed: 'claimed resolved', refuted: 'not resolved as claimed', resolved: 'resolved' };
  return {
    title,
    badge: [severity && `${severity} severity`, labels[status]].filter(Boolean).join(', '),
    tone: status === 'resolved' ? 'good' : severity === 'high' ? 'bad' : severity === 'medium' ? 'warn' : 'plain',
    facts: [`${figure.title}: ${figureText(figure)}.`, ...(said ? [said] : [])],
  };
}

export const limitationBlocks = ({ limitations, lookBack }: Findings): Block[] => [
  limitations.length > 0
    ? { kind: 'cards', cards: limitations.map(limitationCard) }
    : finding(
        lookBack.figures.mergeRateReviewed.of < projectionLimits.auditSampleMin
          ? 'Too few pull requests have been reviewed to say.'
          : 'No rule finds a limitation.',
      ),
  note(
    `Fixed rules set each severity, from the last ${days(projectionLimits.auditLookBackMs)}. A rate from a sample of fewer than ${projectionLimits.auditSampleMin} is not judged. Causes of rejection are model-labelled.`,
  ),
];

function proposalCard({ id, title, change, mode, test, score, reasons, by, limitation }: Proposal): Card {
  const badges = { implement: 'to implement', observe: 'observation only', people: 'for people' };
  const facts = [mode === 'people' ? `Ranked: ${reasons.join(', ')}.` : `Score ${score}: ${reasons.join(', ')}.`];
  const against = limitation && rules[limitation];
  if (against) facts.unshift(`Against the limitation "${against.title}" (${limitation}).`);
  if (test) {
    const { from, to, needed } = test.detection;
    const sample =
      needed === null ? 'cannot be told from so short a history' : `takes a sample of ${amountText(needed, 'count')}`;
    facts.push(
      `${definitions[test.target].title}: a change from ${amountText(from, 'rate')} to ${amountText(to, 'rate')} ${sample}, ${detectionText(test.detection)}.`,
    );
  }
  facts.push(by === 'model' ? 'Proposed by a model, ranked by code.' : 'Proposed by code.');
  return {
    title: `${id} ${title}`,
    badge: badges[mode],
    tone: mode === 'people' ? 'warn' : 'plain',
    text: change,
    facts,
  };
}

/** What the roadmap's words mean, and how to act on it. */
function roadmapNotes(roadmap: Proposal[]) {
  const [toImplement, toObserve] = ['implement', 'observe'].map((mode) => roadmap.find((one) => one.mode === mode));
  const byHand = toImplement ?? toObserve;
  return [
    toImplement && 'Run `issue-fixer improve` to get those marked "to implement" as a draft pull request.',
    byHand &&
      `If you make a change by hand, end its commit message with a line such as \`${proposalTrailer(byHand.id)}\`, so that the next audit tests it.`,
    toObserve &&
      `"Observation only" means that a change could not be judged within ${projectionLimits.auditDetectCyclesMax} cycles, so \`improve\` skips it.`,
    `A cycle is the ${days(limits.auditCycleMs)} between two audits.`,
  ];
}

export const roadmapBlocks = (roadmap: Proposal[]): Block[] => [
  roadmap.length > 0 ? { kind: 'cards', cards: roadmap.map(proposalCard) } : finding('Nothing is proposed.'),
  note(roadmapNotes(roadmap).filter(Boolean).join(' ')),
];
