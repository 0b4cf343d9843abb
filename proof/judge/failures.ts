import { proofLimits } from '../limits.ts';
import type { FailedLoad, SpecRun } from '../runs.ts';
import type { Claim } from './claim.ts';
import { firstLine } from './run.ts';

/** Ports, times and generated ids differ between two occurrences of one error. */
export const kindOf = (error: string) => firstLine(error).replace(/\b[\da-f-]*\d[\da-f-]*\b/gi, '#');

export const describeLoad = ({ request, failure, refused }: FailedLoad) =>
  `${request}: ${refused ? 'stopped by Issue-Fixer' : failure}`;

const isCode = ({ type }: FailedLoad) => type === 'script' || type === 'stylesheet';
const isData = ({ type }: FailedLoad) => /^(xhr|fetch|eventsource|document)$/.test(type);

/** The failures that the spec did not stage. A browser asks for an icon by itself. */
export const listFailedLoads = (run: SpecRun) =>
  run.failedLoads.filter(({ intercepted, request }) => !intercepted && !request.endsWith('/favicon.ico'));

/** Chromium also logs the requests that failed, which are judged as requests. */
const listLoggedErrors = (run: SpecRun) =>
  run.consoleErrors.filter((text) => !/^(Failed to load resource|Access to \w+ at|WebSocket connection to)/.test(text));

/** What the fix's runs failed to load, and those without it did not. `gotFurther`: they reached more of the app. */
export function findNewFailedLoads(before: SpecRun[], after: SpecRun[], claim: Claim, gotFurther: boolean) {
  const known = new Set(before.flatMap(listFailedLoads).map(({ request }) => kindOf(request)));
  const worked = new Set(before.flatMap(({ loaded }) => loaded).map(kindOf));
  const failsAlways = ({ request }: FailedLoad) =>
    after.every((run) => listFailedLoads(run).some((other) => kindOf(other.request) === kindOf(request)));

  function counts(load: FailedLoad) {
    const { request, own, status, type } = load;
    if (known.has(kindOf(request))) return false;
    if (own && isCode(load)) return status !== 504; // That one is the dev server's, while it recompiles.
    // The spec may ask for just this: a form that is rejected, a page that is forbidden or not found.
    const isRefusal =
      status >= 400 &&
      status < 500 &&
      (!request.startsWith('GET') || type === 'document' || status === 401 || status === 403);
    if (!failsAlways(load) || (claim.kind === 'presence' && isRefusal)) return false;
    if (worked.has(kindOf(request)) || (own && isData(load) && claim.kind !== 'presence')) return true;
    // Our own sandbox refuses a write to a backend that is read-only.
    return !gotFurther && (own || request.startsWith('GET'));
  }
  return [...new Set(after.flatMap(listFailedLoads).filter(counts).map(describeLoad))];
}

/** The errors that all of the fix's runs logged, and those without it did not. */
export function findNewLoggedErrors(before: SpecRun[], [first, ...others]: SpecRun[], claim: Claim) {
  const known = new Set(before.flatMap(listLoggedErrors).map(kindOf));
  const thrown = before
    .flatMap(({ pageErrors }) => pageErrors)
    .map((error) => firstLine(error).replace(/^\w*Error: /, ''));
  // To catch and log what was thrown is a fix, if the page then shows what the spec asks for.
  const isNowHandled = (text: string) => claim.kind === 'presence' && thrown.some((error) => text.includes(error));
  return (first ? listLoggedErrors(first) : [])
    .filter((text) => !known.has(kindOf(text)) && !isNowHandled(text))
    .filter((text) => others.every((run) => listLoggedErrors(run).some((other) => kindOf(other) === kindOf(text))))
    .map(firstLine);
}

/** What the page threw or, if nothing, what it logged as an error: frameworks catch an error and log it. */
export const listPageTroubles = (run: SpecRun) =>
  (run.pageErrors.length > 0 ? run.pageErrors : listLoggedErrors(run)).slice(0, proofLimits.shownErrorsMax);

/** Those of the base's errors that none of these runs threw or logged. */
export function findRemovedErrors(errors: string[], runs: SpecRun[]) {
  const remaining = new Set(runs.flatMap((run) => [...run.pageErrors, ...run.consoleErrors]).map(kindOf));
  return errors.filter((error) => !remaining.has(kindOf(error)));
}
