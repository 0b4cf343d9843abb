import type { Sandbox } from '../apps/sandbox/sandbox.ts';
import type { Lock } from './backend.ts';
import { bisect } from './bisect/bisect.ts';
import type { Browser } from './browser/browser.ts';
import { challenge } from './challenge.ts';
import { confirm } from './confirm.ts';
import { createPriority } from './priority.ts';
import { probe } from './probe.ts';
import type { Prover } from './prover.ts';
import { reach } from './reach/reach.ts';
import { createProofDeps } from './running-app.ts';
import { offerSpecCommand } from './spec-command.ts';
import { validate } from './validate.ts';

/** `browser` comes from `findBrowser`. */
export function createProver({ sandbox, browser, lock }: { sandbox: Sandbox; browser: Browser; lock: Lock }): Prover {
  const deps = createProofDeps({ sandbox, browser, lock });
  const priority = createPriority();
  return {
    confirm: (request) => priority.first(() => confirm(deps, request)),
    validate: (request) => priority.first(() => validate(deps, request)),
    challenge: (request) => priority.first(() => challenge(deps, request)),
    bisect: (request) => bisect({ ...deps, priority }, request),
    reach: (request) => reach({ ...deps, priority }, request),
    withPriority: priority.first,
    probe: (request) => probe(deps, request),
    offerSpecCommand: (options) => offerSpecCommand({ sandbox, browser, deps }, options),
    close: () => deps.servers.close().finally(deps.runner.close),
  };
}
