import { mebibyte, minute, second } from '../lib/units.ts';

export const proofLimits = {
  checkMs: 15 * minute, // For one check on one commit.
  checkNamesMax: 20, // Failed tests named in a reason or a pull request. The rest are counted.
  testFilesReadMax: 1000, // To learn whether the base skips a test. With more, running it is no slower.
  proofRuns: 3,
  flakyProofRuns: 10, // After two runs on one tree have disagreed.
  countPValueMax: 0.001, // For a bug that comes and goes. It takes ten failures without the fix.
  countPairsMax: 100, // Nearly always enough for a bug that shows in one run of six.
  countStallsMax: 1, // More could be the bug in another form.
  sampleFailuresMin: 3, // Within the runs below. A rarer bug would seldom fit the budget of pairs.
  sampleRunsMax: 30,
  shownErrorsMax: 5, // Page errors that a reviewer is shown.
  stepCharsMax: 300, // One step in words, for a reviewer.
  specBytesMax: 100 * 1024, // A reviewer has to read it.
  specRunMs: 3 * minute, // Whatever timeout a spec sets for itself. Playwright's default is 30 s.
  specOutputBytesMax: 64 * mebibyte, // One run's steps, picture and video.
  specEvidenceMs: 20 * second, // For the last picture of a page, which may be frozen.
  specTextCharsMax: 4000, // One error or console message.
  specLinesMax: 50, // Console messages, page errors or requests kept of one run.
  specRequestsMax: 200, // Names of the requests of one run that are compared between the sides.
  specPollMs: 20,
  runsPerCoreMax: 2, // At once, in one process. Runs mostly wait, but each holds a browser.
  signInMs: 90 * second, // A test's 30 s, and the first compile of the pages that it passes through.
  sessionMs: 4 * minute, // A server that has waited longer is signed in to again, since tokens may last only five.
  warmServersMax: 6, // Waiting in one slot: three for a proof's runs, the base's, and the one for `run-spec`.
  warmMemoryShareToStartMax: 0.75, // Of one program's quota, which all that wait share. Past this, no more are started.
  warmFreeMemoryShareMin: 0.25, // With less of the machine's memory free, nothing waits.
  warmMemoryCheckMs: 2 * second,
  anticipationDelayMs: second, // A caller that is back sooner is not thinking, and needs the cores itself.
  warmUpMs: 5 * minute, // For a dev server's first compile of a spec's routes.
  warmUpDataMs: 5 * second, // For their calls for data, any of which may be a long poll.
  warmUpQuietMs: 400, // With no request for this long, a route has loaded.
  warmUpRoundsMax: 2, // A server that is still outdated after its reload is started again.
  warmUpRoutesMax: 6,
  compilingTestMs: 2 * minute, // What compiles may stretch a test to. Its last look must still fit `specRunMs`.
  probeSlowPageMs: 10 * second, // A page that is blank for no known reason gets this much longer.
  probeFindingsMax: 5, // Of each kind, for one page.
  compileErrorCharsMax: 600, // The file and the message come first, and a stack trace after them.
  pageQuietMs: 150, // A page that has asked for nothing and added nothing for this long has settled.
  pageSettleMs: 5 * second, // Playwright's own patience with an assertion.
  pageItemsMax: 3000, // Lines, controls and pictures of one page that are compared between the sides.
  pageCanvasesMax: 4, // Each costs a screenshot.
  specUploadsMax: 20,
  suiteReadMs: 2 * minute, // To load a repository's Playwright configuration, and compile what a spec imports.
  suiteDataFilesMax: 100, // Files that its fixtures name. Each is copied for every run.
  suiteDataBytesMax: 8 * mebibyte,
  suitesKeptMax: 8, // One for each base and set of imports. Reading one again takes two seconds.
  suiteKeptMs: 30 * minute, // An ignored file that the configuration reads, such as .env, may have changed by then.
  specPicturesMax: 8, // Those that a spec saves for its author to look at.
  stepPicturesMax: 20, // Of one run. A spec with more steps is hard to review as well.
  stepLookMs: 5 * second, // For one picture or value in the middle of a test, whose page may be frozen.
  waitingPicturesMax: 8, // While one assertion waits. A page may show new messages without end.
  fadeInMs: 300, // An assertion passes before a toast can be seen. Longer animations are not waited for.
  assertionValuesMax: 500, // Of one run. A spec may assert in a loop.
  valueCharsMax: 300, // Of one assertion, in a report.
  stackFramesMax: 12, // The app's own frames of one error.
  sourceMapsMs: 30 * second, // For reading all that one run needs. A bundle's map has many megabytes.
  functionStepsMax: 3, // The assertion, the action before it, and what set that up.
  functionsMappedMax: 5000, // Of one step.
  functionsInFileMax: 40, // So that one large file leaves room in the report for the others.
  traceBytesMax: 16 * mebibyte, // A larger one is left out. It travels within `specOutputBytesMax`.
  traceUnpackedBytesMax: 128 * mebibyte, // It is unpacked in memory to hide secrets.
  pictureNameCharsMax: 120, // Leaves room for a prefix within the 255 that file systems allow.
  reportSectionCharsMax: 12_000, // A model reads the report whole.
  challengeSpecsMax: 8, // Each may cost six runs.
  adviceRunsMs: 4 * minute, // For a bisect's or a reach's runs on one commit, whose server may never answer.
  adviceActionSlackMs: 2 * second,
  bisectMs: 15 * minute, // About as long as the model takes from `compare` to `review`.
  bisectCommitsMax: 2000, // Further back, little still starts or fits the spec.
  bisectStepFactor: 4, // Doubling would take two more runs on forty commits, and save none.
  bisectRunsMax: 30, // The oldest commit takes about 17, and each merge on the way a few more.
  bisectSkipsMax: 6, // In the stretch that is left to search. Past that, the spec cannot judge it.
  bisectInstallsMax: 8, // Commits that the base's install does not fit. Enough to search forty of them.
  reachMs: 10 * minute,
  reachPartsMax: 10, // Each costs a run.
  reachInstallsMax: 3,
  reachLinesMax: 2000, // A file in which more have changed counts as one part.
  specCommandRunsMax: 100, // In one phase. A model that needs more is not converging.
  specCommandFilesMax: 8, // In one call, whose reports a model reads at once.
  liveCommandsMax: 1000, // Calls of `browser` in one phase.
  liveCommandMs: minute, // For one that loads no page. Playwright gives an action 5 s, so the page is frozen.
  liveIdleMs: 2 * minute, // An open page keeps every other ticket from a backend that is reset.
  liveFileBytesMax: 16 * mebibyte, // One command's output, or one file that it saves.
  liveSavedBytesMax: 256 * mebibyte, // All that `browser` saves in one phase.
  specCommandWaitingMax: 8, // A model may call it several times in one turn.
  specCommandBytesMax: 64 * mebibyte, // A spec and the working copy's changes.
  specCommandSendMs: minute, // For a request to arrive whole.
  videoEdgePixelsMax: 800,
  videoFramesPerSecond: 8,
  videoFramesMax: 240, // The end of a longer run is kept, since the bug shows there.
  videoHoldMs: 2 * second, // The last frame stays long enough to be seen.
  videoEncodeMs: 30 * second,
  backendHealthMs: 15 * second,
  backendResetMs: 5 * minute,
  demonstrationMs: 5 * minute, // A bug that takes longer to show needs a developer.
  demonstrationInputsMax: 500,
  demonstrationInputCharsMax: 300,
};
