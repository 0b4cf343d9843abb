import type { Sandbox } from '../apps/sandbox/sandbox.ts';
import type { Lock } from './backend.ts';
import type { Browser } from './browser/browser.ts';
import { showApp } from './browser/demonstration.ts';
import type { RunContext } from './prover.ts';
import { createProofDeps, withRunningApp } from './running-app.ts';

/** Lets a person use one commit of the app, served and signed in to just as for a spec. */
export function recordDemonstration(
  { sandbox, browser, lock }: { sandbox: Sandbox; browser: Browser; lock: Lock },
  context: RunContext,
  { commit, route, onOpen }: { commit: string; route: string; onOpen(): void },
) {
  return withRunningApp(createProofDeps({ sandbox, browser, lock }), context, commit, async ({ access, hide }) => {
    const { inputs, video } = await showApp(sandbox, browser, { ...access, route, onOpen });
    if (!video?.webm) throw new Error('Nothing was recorded, because the window showed nothing.');
    return {
      inputs: inputs.map((input) => ({ ...input, what: hide(input.what) })),
      video,
    };
  });
}
