import type { SandboxedProgram } from '../../apps/sandbox/sandbox.ts';
import { proofLimits } from '../limits.ts';
import type { FailedLoad, SpecRun } from '../runs.ts';

const addressOf = ({ request }: FailedLoad) => request.slice(request.indexOf(' ') + 1);

/** Names what our sandbox kept from a run's pages, which a browser reports as a network error or a CORS error. */
export function withRefusals(run: SpecRun, program: Pick<SandboxedProgram, 'blocked' | 'refusals'>): SpecRun {
  // Chromium also calls hosts of its own, so a blocked host counts only if a page asked for it.
  function findBlock(load: FailedLoad) {
    const url = URL.parse(addressOf(load));
    return !load.own && !load.intercepted && url && /^https?:$/.test(url.protocol) ? program.blocked(url) : undefined;
  }
  const refusals = [
    ...run.failedLoads.flatMap((load) => findBlock(load) ?? []),
    ...program.refusals().filter(({ kind }) => kind !== 'unlisted'),
  ];
  const failedLoads = run.failedLoads.map((load) => (findBlock(load) ? { ...load, refused: true } : load));
  const addresses = failedLoads.filter(({ refused }) => refused).map(addressOf);
  const blamesCors = (line: string) =>
    line.startsWith('error: Access to ') && addresses.some((address) => line.includes(` at '${address}`));
  return {
    ...run,
    failedLoads,
    console: run.console.filter((line) => !blamesCors(line)),
    refused: [...new Set(refusals.map(({ message }) => message))].slice(0, proofLimits.specLinesMax),
  };
}
