import type { Server } from '../apps/workspace/slot.ts';
import type { RunReport } from './browser/protocol.ts';
import { proofLimits } from './limits.ts';

/** Dev servers count their users and look for updates. The app is no worse for being kept from that. */
const toolHost = /`(telemetry\.[^`]*|registry\.(npmjs\.org|yarnpkg\.com)|storybook\.js\.org)`/;

/** Adds what the browser cannot see of a run: what we refused the server, and its log if it failed. */
export function withServerSide(report: RunReport, server: Pick<Server, 'output' | 'refusals'>): RunReport {
  const { run } = report;
  const refusals = server.refusals().flatMap(({ message }) => (toolHost.test(message) ? [] : message));
  const refused = [...new Set([...run.refused, ...refusals])].slice(0, proofLimits.specLinesMax);
  const hasFailed = run.sawServerError || run.failedLoads.some(({ own, status }) => own && status === 0);
  const serverLog = hasFailed ? server.output().slice(-proofLimits.reportSectionCharsMax) : undefined;
  return { ...report, run: { ...run, refused, serverLog } };
}
