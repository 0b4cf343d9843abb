import type { Browser } from '../../adapters/browser/browser.ts';
import { showApp } from '../../adapters/browser/demonstration.ts';
import { createRunner } from '../../adapters/browser/runner.ts';
import type { Sandbox } from '../../adapters/sandbox/sandbox.ts';
import type { Stage } from './prover.ts';
import { atVenue } from './venue.ts';

/** Lets a person use one commit of the app, served and signed in to just as for a spec. */
export function recordDemonstration(
  { sandbox, browser }: { sandbox: Sandbox; browser: Browser },
  stage: Stage,
  { commit, route, onOpen }: { commit: string; route: string; onOpen(): void },
) {
  return atVenue(createRunner(sandbox, browser), stage, commit, async ({ place, hide }) => {
    const { inputs, video } = await showApp(sandbox, browser, { ...place, route, onOpen });
    if (!video) throw new Error('Nothing was recorded, because the window showed nothing.');
    return {
      inputs: inputs.map((input) => ({ ...input, what: hide(input.what) })),
      video: Buffer.from(video, 'base64'),
    };
  });
}
