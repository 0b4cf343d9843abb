import { isAuditing, isImproving } from '../../../machines/auditor/machine.ts';
import type { EntryOf } from '../../../machines/entry.ts';
import { html, sentences } from '../../report/markup.ts';
import type { Page } from './layout.ts';
import { facts, outside, time } from './parts.ts';
import { reportList } from './reports.ts';

type AuditorEntry = EntryOf<'auditor'>;

/** For each audit, newest first, the entry that filed its report, or its latest if it has not got that far. */
export function reportsIn(entries: AuditorEntry[]) {
  const filed = entries.filter(({ type, data }) => type === 'phase.completed' && data.phase === 'report');
  const unfinished = entries.slice(-1).filter(({ state }) => isAuditing(state));
  return [...new Map([...filed, ...unfinished].map((entry) => [entry.context.cycle, entry])).values()].reverse();
}

const statusOf = ({ context }: AuditorEntry) => (context.published?.cycle === context.cycle ? 'published' : 'draft');

export interface AuditOutlook {
  now: number;
  isScheduled: boolean;
  /** What keeps an agent from starting now. */
  blocker: string | null;
}

function describeWork({ state, type, data, context, at }: AuditorEntry, { now, isScheduled, blocker }: AuditOutlook) {
  if (!isAuditing(state) && !isImproving(state)) return 'Idle.';
  const [what, command] = isAuditing(state) ? [`Audit ${context.cycle}`, 'audit'] : ['The roadmap', 'improve'];
  const { running } = context;
  if (running && now <= running.deadline) return html`${what} is at ${state}, which began ${time(at, 'ago')}.`;
  const stopped = running ? 'Its process has died.' : type === 'phase.interrupted' && data.reason;
  const goingOn = isScheduled ? 'It goes on by itself once it can.' : `\`issue-fixer ${command}\` goes on from there.`;
  return sentences([`${what} waits before ${state}.`, blocker ?? stopped, goingOn].filter(Boolean).join(' '));
}

function presentState(entry: AuditorEntry, outlook: AuditOutlook) {
  const { dueAt, reason, improvement } = entry.context;
  const { publication } = improvement;
  const url = publication?.pullRequest?.url;
  return html`<div class="panel">${facts({
    Now: describeWork(entry, outlook),
    Stopped: reason && sentences(reason),
    'Next audit': outlook.isScheduled ? dueAt && time(dueAt) : 'None is scheduled.',
    Improvements: publication && (url ? outside(url, url) : publication.branch),
  })}</div>`;
}

function remarkOn(report: AuditorEntry, inForce: number | undefined) {
  if (isAuditing(report.state)) return 'It is not finished. The draft has every figure.';
  if (statusOf(report) === 'draft') return 'Some sections have no text.';
  return report.context.cycle === inForce ? 'Its roadmap is in force.' : 'A later roadmap has replaced its own.';
}

export function auditsPage(entries: AuditorEntry[], outlook: AuditOutlook): Page {
  const last = entries.at(-1);
  const reports = reportsIn(entries).map((report) => ({
    href: `audits/${report.context.cycle}`,
    title: `Audit ${report.context.cycle}`,
    status: statusOf(report),
    remark: remarkOn(report, last?.context.published?.cycle),
    at: report.context.asOf,
  }));
  return {
    title: 'Audits',
    place: 'Audits',
    content: html`<div class="narrow"><header class="heading"><h1>Audits</h1></header>${last && presentState(last, outlook)}
<section>${reportList(reports, 'No audit has reported yet. `issue-fixer audit` runs one now.')}</section></div>`,
  };
}
