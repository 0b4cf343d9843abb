// What the trials' scripts use of the source. `source.mjs` loads it.
export { atVenue } from '../../actors/proof/venue.ts';
export { compile } from '../../adapters/browser/babel.ts';
export { findBrowser } from '../../adapters/browser/browser.ts';
export { specFileName } from '../../adapters/browser/job.ts';
export { createRunner } from '../../adapters/browser/runner.ts';
export { openRepository } from '../../adapters/git/open.ts';
export { openSandbox } from '../../adapters/sandbox/open.ts';
export { shellWord } from '../../adapters/text.ts';
export { openWorkshop } from '../../adapters/workspace/open.ts';
export { patchScript } from '../../adapters/workspace/patch-script.ts';
export { phaseNames } from '../../machines/phases.ts';
export { realBug } from '../support/bugs.ts';
export { gitIn, writeFiles } from '../support/git.ts';
