// What it says of an app that one of its pages loaded as it did, with no spec acting on it.
import { shorten } from '../../lib/text.ts';
import { proofLimits } from '../limits.ts';
import { pageFaults } from '../page-faults.ts';
import type { FailedLoad, PageContent, SpecRun } from '../runs.ts';
import { isErrorOrSpinner } from './content.ts';
import { describeLoad, listFailedLoads } from './failures.ts';
import { firstLine } from './run.ts';

export interface LoadProblem {
  /**
   * No spec can run on a page that is `uncompiled`, `unanswered` or `elsewhere`. One that is `broken`, or `empty`
   * but for a shell, a spinner or an error, may be a ticket's bug. `missing`: there is no page at that address.
   * `rejected`: the server objects to the request itself, as to a host name that it does not know.
   */
  kind: 'uncompiled' | 'unanswered' | 'elsewhere' | 'broken' | 'empty' | 'missing' | 'rejected';
  /** The rest of a sentence that begins with the page. */
  text: string;
  /** Nothing says why, so the page may only be slow. */
  mayBeSlow?: boolean;
}

const some = <T>(items: T[]) => items.slice(0, proofLimits.probeFindingsMax);

const showsNoContent = ({ items, hasMain }: PageContent) =>
  items.filter(({ inMain }) => inMain || !hasMain).every(isErrorOrSpinner);

/** Frameworks answer an unknown host name with 400 or 421, or with a 403 that says so. */
function findRejection(status: number, page: PageContent | null): LoadProblem | undefined {
  const said = shorten(some(page?.items.map(({ text }) => text) ?? []).join(' '), proofLimits.valueCharsMax);
  if (status !== 400 && status !== 421 && !(status === 403 && /\bhosts?\b/i.test(said))) return undefined;
  return { kind: 'rejected', text: `answers with status ${status}${said && `, and says "${said}"`}.` };
}

export function findLoadProblem(run: SpecRun): LoadProblem | undefined {
  const { page, pageFault } = run;
  const visit = run.visits.at(-1);
  if (visit && !visit.own) {
    const text = `leads to ${URL.parse(visit.url)?.origin}, which is not the app. If users sign in there, add \`signIn: { script: PATH }\`.`;
    return { kind: 'elsewhere', text };
  }
  if (!visit?.status) return { kind: 'unanswered', text: 'gave the browser no answer.', mayBeSlow: !visit };
  if (pageFault?.startsWith(pageFaults.uncompiled)) return { kind: 'uncompiled', text: `does not work: ${pageFault}` };
  if (visit.status >= 500) return { kind: 'broken', text: `answers with status ${visit.status}.` };
  if (visit.status >= 400)
    return findRejection(visit.status, page) ?? { kind: 'missing', text: `answers with status ${visit.status}.` };
  if (!page) return { kind: 'broken', text: 'freezes or crashes its tab.', mayBeSlow: !pageFault };

  const scripts = listFailedLoads(run).filter(({ own, type }) => own && type === 'script');
  if (scripts.length > 0) {
    return { kind: 'broken', text: `lacks a script: ${some(scripts).map(describeLoad).join('; ')}.` };
  }
  const [error] = run.pageErrors;
  if (error && showsNoContent(page)) return { kind: 'broken', text: `crashes as it loads: ${firstLine(error)}` };
  if (page.items.length === 0) return { kind: 'broken', text: 'is blank.', mayBeSlow: true };
  if (pageFault) return { kind: 'missing', text: `is no web page: ${pageFault}.` };
  if (showsNoContent(page))
    return {
      kind: 'empty',
      text: 'has no content, other than an error or a spinner.',
      mayBeSlow: page.items.some(({ busy }) => busy),
    };
  return undefined;
}

export const rejectionRemedy =
  'If the server accepts only certain host names, add one of them, as in `origin: http://127.0.0.1:$PORT`.';

/** What was wrong with the page on which a run came to nothing. A timeout alone does not say. */
export function describeLastPage(run: SpecRun) {
  const problem = findLoadProblem(run);
  if (!problem || !['rejected', 'missing', 'broken'].includes(problem.kind) || run.pageFault) return [];
  return [`The last page ${problem.text}`, ...(problem.kind === 'rejected' ? [rejectionRemedy] : [])];
}

function remedyFor({ own, type, status }: FailedLoad, serverLog = '') {
  if (!own) return 'Check that this machine can reach that host.';
  if (status === 401 || status === 403) return 'If users sign in first, add `signIn: { script: PATH }`.';
  if (!/^(xhr|fetch|eventsource)$/.test(type)) return 'If git ignores the file, add `files: [PATH]`.';
  const port = /ECONNREFUSED\b.*:(\d+)/.exec(serverLog)?.[1] ?? 'PORT';
  const service = { 5432: 'postgres', 6379: 'redis' }[port] ?? `{ run: COMMAND, port: ${port} }`;
  return `If it needs another server of yours, add \`services: [${service}]\`.`;
}

/** What went wrong without stopping the page, each with the line of configuration that may mend it. */
export const listWarnings = (run: SpecRun) => [
  ...some(run.refused),
  ...some(listFailedLoads(run).filter(({ refused, type }) => !refused && type !== 'document')).map(
    (load) => `A request failed: ${describeLoad(load)}. ${remedyFor(load, run.serverLog)}`,
  ),
  ...some(run.pageErrors).map(
    (error) => `The page threw "${firstLine(error)}". If it lacks a variable, add \`env: { NAME: VALUE }\`.`,
  ),
];
