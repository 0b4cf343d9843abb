import type { Browser } from '../../adapters/browser/browser.ts';
import { createRunner, type Runner } from '../../adapters/browser/runner.ts';
import type { Sandbox } from '../../adapters/sandbox/sandbox.ts';
import { Unservable } from '../../adapters/workspace/slot.ts';
import { challenge } from './challenge.ts';
import { confirm } from './confirm.ts';
import type { Prover, Stage } from './prover.ts';
import { offerSpecCommand } from './spec-command.ts';
import { validate } from './validate.ts';
import { atVenue } from './venue.ts';

// An app may live under a path, so a 404 at the root is no sign of ill health.
const probeSpec = `
const { test, expect } = require('@playwright/test');
test('probe', async ({ page }) => {
  await page.goto('/', { waitUntil: 'commit' }).catch(() => {});
  await expect(page.locator('html')).toBeAttached();
});`;

const probe = (runner: Runner, stage: Stage) =>
  atVenue(runner, stage, stage.base, async (venue) => {
    const { run } = await venue.run(probeSpec, { trusted: true });
    const status = run.visits.at(-1)?.status;
    if (status && status < 500) return;
    const answer = status ? `answered with status ${status}` : 'gave the browser no page';
    throw new Unservable(
      `The server of ${stage.app.name} ${answer}.`,
      [venue.output(), ...run.failedRequests].join('\n'),
    );
  });

/** `browser` comes from `findBrowser`. */
export function createProver({ sandbox, browser }: { sandbox: Sandbox; browser: Browser }): Prover {
  const runner = createRunner(sandbox, browser);
  return {
    probe: (stage) => probe(runner, stage),
    confirm: (request) => confirm(runner, request),
    validate: (request) => validate(runner, request),
    challenge: (request) => challenge(runner, request),
    offerSpecCommand: (options) => offerSpecCommand(sandbox, runner, options),
    close: runner.close,
  };
}
