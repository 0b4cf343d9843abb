import { hour, mebibyte, minute, second } from '../../lib/units.ts';

export const workspaceLimits = {
  setupMs: 30 * minute, // A cold install of a large monorepo takes about ten.
  setupTimeoutSharedMs: 30 * second, // The health check that follows a `setup` that hung does not wait for it again.
  seedMs: 10 * minute, // Years of migrations take a minute or two.
  serverStartMs: 10 * minute, // Long enough to build an app before previewing it.
  serverPollMs: 20, // A proof waits for several servers, and a refused connection costs next to nothing.
  pollsPerSchemeCheck: 150, // Every few seconds, since a server may log a request in the wrong scheme.
  schemeCheckMs: 2 * second, // A server may wait for ever for the rest of such a request.
  checkoutReadMaxBytes: 32 * mebibyte, // JUnit for about 100,000 tests.
  checkoutReadMs: minute, // Git needs a second for 20,000 files, and for ever for a pipe named .gitignore.
  checkoutPatchMaxBytes: 32 * mebibyte, // Far above any fix that a person would review.
  layersKeptMax: 4, // Unused dependency layers, at about a gigabyte each: one for each base branch of a busy team.
  layerVerifiedMs: 10 * minute, // Looking a layer over for damage takes about a second.
  compilerCachesMax: 6, // For one install, at 100 MB or so each: those of a few tickets' bases and fixes.
  liveEditsMax: 20, // Files. Of a larger change, a page hardly reads all.
  dataFilesMax: 200, // Of those that a seed wrote, to be watched for writes.
  inspectionMs: 20 * second, // For an answer from inside a server's sandbox, on a busy machine.
  inspectionMaxBytes: 8 * mebibyte, // All answers of one server.
  reinstallsMax: 4, // Of one base's layer in a window. An app that is simply broken must not be installed without end.
  reinstallWindowMs: 2 * hour,
};
