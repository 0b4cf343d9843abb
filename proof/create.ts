import type { Sandbox } from '../apps/sandbox/sandbox.ts';
import { AppStartError } from '../apps/workspace/slot.ts';
import { BackendDownError, type Lock } from './backend.ts';
import { bisect } from './bisect/bisect.ts';
import type { Browser } from './browser/browser.ts';
import { challenge } from './challenge.ts';
import { confirm } from './confirm.ts';
import { describeLoad } from './judge/failures.ts';
import { createPriority } from './priority.ts';
import type { Prover, RunContext } from './prover.ts';
import { reach } from './reach/reach.ts';
import { createProofDeps, type ProofDeps, withRunningApp } from './running-app.ts';
import { offerSpecCommand } from './spec-command.ts';
import { validate } from './validate.ts';

// An app may live under a path, so a 404 at the root is no sign of ill health.
const probeSpec = `
import { test } from '@playwright/test';
test('probe', async ({ page }) => {
  await page.goto('/', { waitUntil: 'commit' }).catch(() => {});
});`;

const probe = (deps: ProofDeps, context: RunContext) =>
  withRunningApp(deps, context, context.base, async (runningApp) => {
    const { run } = await runningApp.start({ source: probeSpec }).run();
    const status = run.visits.at(-1)?.status;
    if (status && status < 500) return;
    const answer = status ? `answered with status ${status}` : 'gave the browser no page';
    throw new AppStartError(
      `The server of ${context.app.name} ${answer}.`,
      [runningApp.output(), ...run.failedLoads.map(describeLoad), ...run.refused].join('\n'),
    );
  });

/** An install can exit with 0 and still lack a package, so the app is not blamed before it has failed on a new one. */
const probeOrReinstall = (deps: ProofDeps, context: RunContext) =>
  probe(deps, context).catch(async (error) => {
    const isSuspect = error instanceof AppStartError && !(error instanceof BackendDownError);
    if (!isSuspect || !(await context.slot.discardInstall())) throw error;
    return probe(deps, context);
  });

/** `browser` comes from `findBrowser`. */
export function createProver({ sandbox, browser, lock }: { sandbox: Sandbox; browser: Browser; lock: Lock }): Prover {
  const deps = createProofDeps({ sandbox, browser, lock });
  const priority = createPriority();
  return {
    probe: (context) => probeOrReinstall(deps, context),
    confirm: (request) => priority.first(() => confirm(deps, request)),
    validate: (request) => priority.first(() => validate(deps, request)),
    challenge: (request) => priority.first(() => challenge(deps, request)),
    bisect: (request) => bisect({ ...deps, priority }, request),
    reach: (request) => reach({ ...deps, priority }, request),
    withPriority: priority.first,
    offerSpecCommand: (options) => offerSpecCommand(sandbox, deps, options),
    close: () => deps.servers.close().finally(deps.runner.close),
  };
}
