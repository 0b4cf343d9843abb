import { amountText, sampleText } from '../kpi/figure.ts';
import type { PhaseFigures } from '../kpi/kpis.ts';
import { projectionLimits } from '../limits.ts';
import type { Detection } from './effect.ts';
import type { Findings } from './findings.ts';
import { type Limitation, rules, type Severity } from './limitations.ts';
import type { Proposal, Review } from './proposal.ts';

/** All that a model contributes to a proposal. */
export type Idea = Pick<Proposal, 'title' | 'change'> & { limitation: string };
type Unranked = Omit<Proposal, 'id'>;

const severityPoints: Record<Severity, number> = { high: 3, medium: 2, low: 1 };
const resultPoints: Partial<Record<Review['label'], number>> = {
  improved: 1,
  'no effect': -1,
  worse: -2,
  reverted: -2,
};
/** A budget is too tight once the p90 takes this share of it. The next one leaves room for half as much again. */
const budgetRule = { tight: 0.8, room: 1.5 };

const isUnderpowered = ({ cycles }: Detection) => (cycles ?? Infinity) > projectionLimits.auditDetectCyclesMax;
/** Most tickets end before anyone could review them, so more of them would only fail too. */
const isBlocking = ({ id, severity }: Limitation) =>
  severity === 'high' && ['failures', 'unfixed', 'timeouts'].includes(id);
const signed = (points: number) => (points > 0 ? `+${points}` : String(points));

function weigh({ limitations, reviews, outlook }: Findings, idea: Idea): Unranked[] {
  const limitation = limitations.find(({ id }) => id === idea.limitation);
  const severity = limitation?.severity;
  const target = rules[idea.limitation]?.target;
  if (!severity || !target) return [];
  const parts = [
    { points: severityPoints[severity], why: `${severity} severity` },
    ...reviews
      .filter(({ proposal, label }) => proposal.limitation === idea.limitation && label in resultPoints)
      .map(({ proposal, label }) => ({ points: resultPoints[label] ?? 0, why: `${proposal.id}: ${label}` })),
  ];
  const detection = outlook[target];
  return [
    {
      ...idea,
      by: 'model',
      mode: isUnderpowered(detection) && !isBlocking(limitation) ? 'observe' : 'implement',
      test: { target, detection },
      budget: null,
      score: parts.reduce((sum, { points }) => sum + points, 0),
      reasons: parts.map(({ points, why }) => `${why} (${signed(points)})`),
    },
  ];
}

const byCode = { by: 'code', limitation: null, test: null, budget: null } as const;

function raiseBudget({ phase, budgetMinutes, p90, timeouts }: PhaseFigures): Unranked[] {
  if (p90.value === null || p90.of < projectionLimits.auditSampleMin || p90.value < budgetMinutes * budgetRule.tight)
    return [];
  const minutes = Math.ceil(p90.value * budgetRule.room);
  const isCutOff = (timeouts.value ?? 0) >= 0.1;
  const score = severityPoints[isCutOff ? 'high' : 'low'];
  const change =
    `Set minutes.${phase} to ${minutes} in the configuration. Its p90 is ${amountText(p90.value, 'minutes')} against a ` +
    `budget of ${budgetMinutes} min, and ${sampleText(timeouts)} runs timed out.` +
    (isCutOff ? ' Timeouts cut those runs short, so the true p90 is longer still.' : '');
  const reasons = [`${isCutOff ? 'timeouts hide the p90' : 'the p90 is near the budget'} (${signed(score)})`];
  const title = `Raise the ${phase} budget to ${minutes} minutes`;
  return [{ ...byCode, title, change, mode: 'implement', budget: { phase, minutes }, score, reasons }];
}

const findTheCause =
  "`issue-fixer status` gives each ticket's reason, and `doctor` tries the setup. Mend the commonest cause before you give it more tickets.";

/** What stops most tickets comes first, even if no model has a remedy for it. */
function lookIntoBlocking({ limitations }: Findings, others: Unranked[]): Unranked[] {
  const unanswered = limitations.filter(
    (one) => isBlocking(one) && !others.some(({ limitation }) => limitation === one.id),
  );
  return unanswered.map(({ id, title, figure }) => ({
    ...{ ...byCode, limitation: id, title: `Find the cause: ${title.toLowerCase()}`, mode: 'people' },
    change: `That is so for ${sampleText(figure)}. ${findTheCause}`,
    score: severityPoints.high,
    reasons: [`high severity (${signed(severityPoints.high)})`],
  }));
}

/** The same, where the tickets are too few for any rule, or fail in several ways. */
function lookIntoFailures({ figures }: Findings['lookBack']): Unranked[] {
  const [failed, unfixed, unfinished] = [figures.failedRate, figures.unfixedRate, figures.unfinishedRate];
  const [lost, ended] = [(failed.count ?? 0) + (unfixed.count ?? 0), failed.of - (unfinished.count ?? 0)];
  if (lost <= ended / 2) return [];
  const change = `Of ${ended} recent tickets that have ended, ${lost} failed or stayed unfixed. ${findTheCause}`;
  const reasons = ['always first while most tickets get no fix'];
  return [{ ...byCode, title: 'Find the cause: most tickets get no fix', change, mode: 'people', score: 0, reasons }];
}

function adviseOnSamples(reviewed: number, opened: number, published: number) {
  if (opened === 0 && published > 0) {
    return 'Its fixes were published as branches, and only a pull request tells what people made of one. Set `forge` to a host such as GitHub.';
  }
  if (opened === 0) return 'There is no recent pull request yet. Give it more tickets.';
  const advice =
    reviewed < opened
      ? 'Review those that are open, and give it more tickets. A fix on a branch counts once that is merged or deleted, and `issue-fixer serve` must run to notice.'
      : 'Give it more tickets.';
  return `Of ${opened} recent pull requests, ${reviewed} have been merged or closed. ${advice}`;
}

function gatherSamples({ lookBack: { figures }, outlook }: Findings, others: Unranked[]): Unranked[] {
  const tested = others.filter(({ test }) => test);
  const isScarce =
    tested.length > 0 ? tested.every(({ mode }) => mode === 'observe') : isUnderpowered(outlook.mergeRateAll);
  if (!isScarce) return [];
  const advice = adviseOnSamples(
    figures.mergeRateReviewed.of,
    figures.mergeRateAll.of,
    figures.pullRequestRate.count ?? 0,
  );
  const change = `At this volume a change could not be judged within ${projectionLimits.auditDetectCyclesMax} cycles. ${advice}`;
  const reasons = ['always first while samples are scarce'];
  return [{ ...byCode, title: 'Gather more reviewed pull requests', change, mode: 'people', score: 0, reasons }];
}

/** More tickets help only where most of them get somewhere. */
function adviseFirst(findings: Findings, others: Unranked[]) {
  if (findings.limitations.some(isBlocking)) return lookIntoBlocking(findings, others);
  const failures = lookIntoFailures(findings.lookBack);
  return failures.length > 0 ? failures : gatherSamples(findings, others);
}

export function rankRoadmap(findings: Findings, ideas: Idea[]): Proposal[] {
  const weighed = [...ideas.flatMap((idea) => weigh(findings, idea)), ...findings.lookBack.phases.flatMap(raiseBudget)];
  const lateness = ({ mode }: Unranked) => Number(mode === 'observe');
  const urgency = ({ limitation }: Unranked) =>
    Number(findings.limitations.some((one) => one.id === limitation && isBlocking(one)));
  weighed.sort(
    (one, other) => urgency(other) - urgency(one) || lateness(one) - lateness(other) || other.score - one.score,
  );
  const ranked = [...adviseFirst(findings, weighed), ...weighed];
  return ranked.map((proposal, index) => ({ id: `A${findings.cycle}.${index + 1}`, ...proposal }));
}

/** What the next audit follows up. Advice to people leaves no commit to look for. */
export const toFollow = ({ cycle, asOf, reviews }: Findings, roadmap: Proposal[]): Review[] => [
  ...reviews,
  ...roadmap
    .filter(({ mode }) => mode !== 'people')
    .map((proposal) => ({
      proposal,
      cycle,
      proposedAt: asOf,
      landing: null,
      label: 'not implemented' as const,
      evidence: null,
      looks: 0,
      settledIn: null,
    })),
];
