const second = 1000;
const minute = 60 * second;
const hour = 60 * minute;
const day = 24 * hour;
const mebibyte = 1024 * 1024;

/** What bounds one ticket's way through the phases. A ticket keeps the values that it was admitted with. */
export const ticketBounds = {
  attemptsMax: 3, // A fourth start from scratch rarely differs from the third.
  triesMax: 3, // Specs written before a person is asked to show the bug.
  roundsMax: 3, // Fixes tried before people get the spec and the diagnosis instead.
  followUpsMax: 2, // Past this, a reviewer is quicker to make the change than to describe it.
  questionsMax: 2, // A ticket that needs a third answer needs a conversation.
  restartsMax: 2, // Edits in mid-run that start the ticket over. Later ones wait for `retry`.
  phaseFailuresMax: 2, // One more run, told what was wrong.
  agentCrashesMax: 3, // An agent run may itself be what kills the process, and each one costs money.
  phaseCrashesMax: 10, // Code phases are free, so they ride out a longer string of unlucky kills.
  answerWaitMs: 14 * day,
};

/** The defaults of `caps` in the configuration. */
export const defaultCaps = {
  runUsd: 5,
  ticketUsd: 20,
  dayUsd: 100,
  monthUsd: 1000,
  agentRuns: 60, // Three full rounds, four tries and two follow-ups take about 50.
  writes: 30, // Three attempts, two questions and two follow-ups take about 20.
};

export const limits = {
  closingWritesMax: 3, // A ticket that has spent its writes can still say so.
  failureStreakMax: 5, // Five different tickets failing in a row is the system's fault, not theirs.

  socketFolderMaxBytes: 56, // Leaves room for a scratch folder and a socket's name in the 104 bytes that macOS allows.
  sandboxProbeMs: 30 * second, // A start takes milliseconds, even on a machine that is swapping.
  sandboxConnectionsMax: 512, // Open at once from one program to one of our sockets. Installers use up to 200.
  proxyCertificateMs: 3650 * day, // Its key dies with the process, so it need only outlast that.
  outputDrainMs: second, // Without a sandbox, a daemon can escape and hold a finished program's output open.
  commandOutputMaxBytes: 16 * 1024, // The end of a log, where the error is. It goes into prompts and comments.
  setupMs: 30 * minute, // A cold install of a large monorepo takes about ten.
  serverStartMs: 10 * minute, // Long enough to build an app before previewing it.
  serverPollMs: 20, // A proof waits for several servers, and a refused connection costs next to nothing.
  checkMs: 15 * minute, // For one check on one commit.
  checkoutReadMaxBytes: 32 * mebibyte, // JUnit for about 100,000 tests.
  checkNamesMax: 20, // Failed tests named in a reason or a pull request. The rest are counted.
  checkoutReadMs: minute, // Git needs a second for 20,000 files, and for ever for a pipe named .gitignore.
  checkoutPatchMaxBytes: 32 * mebibyte, // Far above any fix that a person would review.
  layersKeptMax: 4, // Unused dependency layers, at about a gigabyte each: one for each base branch of a busy team.

  proofRuns: 3,
  flakyProofRuns: 10, // After two runs on one tree have disagreed.

  specBytesMax: 100 * 1024, // A reviewer has to read it.
  specRunMs: 3 * minute, // Whatever timeout a spec sets for itself. Playwright's default is 30 s.
  specOutputBytesMax: 64 * mebibyte, // One run's steps, picture and video.
  specEvidenceMs: 15 * second, // For the last picture of a page, which may be frozen.
  specTextCharsMax: 4000, // One error or console message.
  specLinesMax: 50, // Console messages, page errors or requests kept of one run.
  specPicturesMax: 8, // Those that a spec saves for its author to look at.
  reportSectionCharsMax: 12_000, // A model reads the report whole.
  challengeSpecsMax: 8, // Each may cost six runs.
  specCommandRunsMax: 100, // In one phase. A model that needs more is not converging.
  specCommandWaitingMax: 8, // A model may call it several times in one turn.
  specCommandBytesMax: 64 * mebibyte, // A spec and the working copy's changes.
  specCommandSendMs: minute, // For a request to arrive whole.
  secretCharsMin: 8, // A shorter value or cookie is a setting, and hiding it would garble every text.
  videoEdgePixelsMax: 800,
  videoFramesPerSecond: 8,
  videoFramesMax: 240, // The end of a longer run is kept, since the bug shows there.
  videoHoldMs: 2 * second, // The last frame stays long enough to be seen.
  videoEncodeMs: 30 * second,

  leaseMs: 10 * second, // How long a dead worker keeps a ticket, or a dead leader its place.
  heartbeatMs: 2 * second,
  queuePollMs: 500, // Redeliveries are not announced, so an idle worker looks this often.
  stopGraceMs: 20 * second, // On SIGTERM. Within the 90 s that systemd waits by default.

  busyLoopMs: 5 * minute, // A thread keeps a busy process's leases for this long. One that is busy for longer has hung.
  rollCallMs: 100, // Once one running process has answered, the others have this long.
  artifactBytesMax: 256 * mebibyte, // Above the largest attachment or transcript. Each is read into memory whole.

  natsRequestMs: 3 * second, // A reply lost in a restart is asked for again well within a lease.
  natsRetryMs: 100,
  natsPatienceMs: minute, // After this the step gives up, and its ticket is redelivered.
  natsStartMs: 2 * minute, // After a kill it checks a large store before it answers.
  natsConnectRetryMs: 20,
  natsOrphanGraceMs: 5 * second, // An orphan ends itself. One that has not by now is killed.
  readBatchMax: 2000,
  objectChunkBytes: mebibyte / 2, // Each is one request to read. A server takes messages of twice that by default.
  reasonCharsMax: 2000, // Keeps events small. The whole text is in the phase's artifacts.
  historyQuoteCharsMax: 3000,
  similarTicketsMax: 8,
  historyPullRequestsMax: 50, // And files listed for each.
  formatMs: 5 * minute,
  describedPatchCharsMax: 6000, // A longer diff is better read in a diff viewer.
  describedSpecCharsMax: 20_000, // Keeps a description within the 65,536 characters that GitHub allows.
  backendHealthMs: 15 * second,
  backendResetMs: 5 * minute,
  demonstrationMs: 5 * minute, // A bug that takes longer to show needs a developer.
  demonstrationInputsMax: 500,
  recordingsMax: 3, // Each gives up to a dozen pictures, which the model pays to look at.
  subjectCharsMax: 100,
  describedItemsMax: 20,
  titleCharsMax: 300,
  answerCharsMax: 20_000,
  phaseSlackMs: 30 * minute, // On top of an agent's budget: set-up before it, and our own runs after it.
  meterStepUsd: 0.05, // A running agent's cost is recorded this often, so a crash forgets no more.
  cachedActorsMax: 256,
  cachedArtifactsBytesMax: 8 * mebibyte,
  cachedArtifactOverheadBytes: 8192, // Node keeps small buffers in pools of this size, and one can pin a whole pool.
  budgetRetryMs: second, // While other runs hold the last of the day's money.
  errorPauseMs: second, // Keeps a loop that meets the same error from spinning.
  pollMs: minute, // The safety net under webhooks and file watching.
  webhookRequestMs: 30 * second, // To receive one delivery.
  boardSaveMs: minute, // `status` reads only what has happened since.
  reviewsPollMs: 5 * minute,
  laterCommitsWatchMs: 14 * day, // How long after a pull request ends that commits still count as its aftermath.
  reviewCommentsMax: 100, // Per pull request.
  outcomeFilesMax: 200, // Listed for one commit.
  laterCommitsMax: 20, // Recorded in one event.
  idleGarbageMs: 10 * minute, // A worker that has had nothing to do for this long tidies its repository.

  bootstrapResamples: 1000, // The ends of a 95% interval then rest on 25 resamples each.
  bootstrapSampleMin: 10, // Resampling fewer values gives an interval that is far too narrow.
  bootstrapSampleMax: 1000, // Above this the normal approximation gives the same interval, at no cost.
  tablesWaitMs: 2 * second, // For another process to close the figures' file. After that they are made in memory.
  tablesRetryMs: 50,
  auditCycleMs: 14 * day,
  auditPollMs: minute, // How soon `serve` takes up an audit that is due, or was left half done.
  auditLookBackMs: 84 * day, // Six cycles: what limitations are judged on, and the "before" of a change.
  auditMaturityMs: 7 * day, // Younger tickets are left out of a test, since their pull requests are still in review.
  auditFollowMs: 365 * day, // A change whose effect has not shown by then is buried under other changes.
  auditTrendCyclesMax: 12,
  auditSampleMin: 20, // Below this a rate names no limitation, and a p90 moves no budget.
  auditDetectCyclesMax: 6, // A proposal that would take longer to judge is for observation only.
  auditProposalsMax: 3, // From the model. More changes at once cannot be told apart.
  auditProseCharsMax: 1500, // One section, or one proposal.
  auditTitleCharsMax: 72, // A proposal's title becomes a commit's subject.
  auditLabelsMax: 60, // Rejections that one audit labels, newest first. A busy cycle has about 30.
  auditRunMs: 10 * minute, // For an agent that labels, writes or scopes.
  improveRunMs: 30 * minute, // For an agent that implements one proposal.
  improveTriesMax: 2, // One more change, told what the gate printed.
  improveFilesMax: 10, // One proposal's change stays small enough to review.

  doctorAgentMs: 2 * minute, // For a one-line answer, after the CLI's own retries.
  doctorAgentUsd: 0.25, // The CLI's own system prompt is nearly all of it.
  doctorQuietMs: 15 * second, // A server that has named another port and then says nothing more is not starting.
  doctorRequestMs: 10 * second, // For a backend's health.
  unitRestartMs: 30 * second, // A service that cannot start must not hammer Jira and GitHub with its checks.
  unitStopMs: 90 * second, // Well past `stopGraceMs`, so that a manager never kills a service that is stopping.
  updatePollMs: 15 * minute,
  updateDoctorMs: 2 * hour, // A cold `setup` and every check, on a machine that is also fixing tickets.
  updateProbationMs: 10 * minute, // A release that dies this soon after a switch gives way to the last one.

  dashboardPollMs: second, // An open page asks this often whether the log has moved. A hidden one never asks.
  dashboardRollCallMs: 5 * second, // Which workers are alive is asked at most this often.
  dashboardIdleMs: minute, // After the last request, the board leaves memory.
  dashboardRequestMs: 30 * second, // To receive one request.
  dashboardFormBytesMax: 256 * 1024, // The longest answer, with every character percent-encoded.
  dashboardCookieMs: 365 * day,
  dashboardCardsMax: 6, // In one group on the board. The rest are a link away.
  dashboardRowsMax: 50, // On one page of a list.
  dashboardTextCharsMax: 100_000, // Of one file on a page, which links to the whole.
  dashboardTurnCharsMax: 4000, // One tool call or result in a transcript.
  dashboardTurnsMax: 600,

  gitLocalMs: 5 * minute, // Enough to check out a very large tree. A named pipe in a tree hangs git for ever.
  gitRemoteMs: 30 * minute, // The first fetch brings a branch's whole history.
  gitSilenceMs: 2 * minute, // A transfer that sends nothing for this long is dead.
  gitKillGraceMs: 2 * second, // For git to remove its lock files.
  gitOutputMaxBytes: 256 * mebibyte, // Above GitHub's limit for one file.
  branchNameMaxBytes: 200, // A branch is a file, whose name has 255 bytes, with `.lock` and a number added.

  githubRequestMs: 30 * second, // GitHub itself gives up on a query after 10 s.
  githubPauseMs: second, // Between writes, as GitHub asks, and for a new token to reach all of its servers.
  githubLimitWaitMs: minute, // GitHub's advice for a limit that names no end.
  githubBodyMaxChars: 65_536,
  githubTitleMaxChars: 256,
  githubBatchMax: 20, // Pull requests in one query, which must end within those 10 s.
  githubPagesMax: 200, // 10,000 open pull requests, and an end to a cursor that goes round.
  githubCheckSummaryMaxChars: 4000, // Enough for a check's own account and its first annotations.

  agentGraceMs: 2 * second, // After the marker, for the agent to report its cost and leave by itself.
  agentRetriesMax: 5, // About 16 s of the CLI's own retries: a blip should not cost a half-done run.
  agentRefusedKeyRetriesMax: 2, // A key that is refused this often is dead, and the breaker should know soon.
  agentDenialsMax: 3, // The same tool call, denied again and again, only burns money.
  agentPrintedBytesMax: 128 * mebibyte, // Each picture that a model reads is echoed, twice.
  agentPrintedLinesMax: 1_000_000, // A line costs time and memory however short it is. A long run prints 100,000.
  agentErrorCharsMax: 2000, // The end of what a failed agent printed, as quoted in its error.
  agentPeekMs: second, // How often a running `command` agent's report of its cost is read.
  agentPeekBytesMax: 4096,
  agentFilesMax: 100, // A phase writes a result and a few specs.
  agentFileBytesMax: 16 * mebibyte, // All of them together.
  promptValueCharsMax: 60_000, // About 15,000 tokens. A pasted log must leave the model room to work.

  natsRepeatWindowMs: 2 * minute, // The server knows a repeated append for this long, and answers as it did at first.
  lateCostMs: hour, // After its grant has lapsed, a run's last dollars are still counted for this long.
  ownerSilenceMs: 15 * minute, // Past its step's deadline or its last event, an owner is taken for dead.
  requeueMs: 20 * second, // How soon the leader notices that a queued ticket's message is gone.
  abandonMs: 10 * minute, // A step that was told to end is waited for this long. Some git commands cannot be ended.
  boardKeptMs: 10 * second, // A saved board that has been read stays in memory for this long.
  boardRowsPerUnsaved: 20, // Saving costs by the ticket and catching up by the event: this is about where they meet.

  holdMinMs: minute, // A reset time in the past must not turn a wait into a busy loop.
  outageRetryMinMs: 5 * second,
  outageRetryMaxMs: 5 * minute,
  outageBudgetMs: 2 * hour, // A service that is down for longer needs a person.
  parkedProbeMs: 5 * minute,
  diskFreeMinBytes: 1024 * mebibyte, // Room for the running tickets to finish and be recorded.
  diskProbeMs: 10 * second,
  diskHoldMs: 30 * minute, // Renewed while the disk stays full, and lifted as soon as it is not.
  bulkyArtifactTtlMs: 30 * day, // Video and transcripts.

  ticketFileBytesMax: 256 * 1024, // Every prompt carries the ticket. Longer logs belong in an attachment.
  ticketTitleCharsMax: 255, // Jira's own bound for a summary.
  ticketSettleMs: 250, // A ticket file that changed more recently may be half-written.
  ticketFolderProbeMs: 200, // A folder cannot be watched before it exists, so we look for it this often.
  ticketFilesPerTurn: 500, // A large folder is read in turns, so that heartbeats and open files stay in bounds.
  attachmentsMax: 30, // More than a model can look at in one phase.
  attachmentBytesMax: 200 * mebibyte, // A five-minute screen recording.
  attachmentsBytesMax: 300 * mebibyte, // One ticket's attachments are in memory together.
  attachmentNameBytesMax: 120, // Leaves room for a prefix within the 255 that file systems allow.

  jiraRequestMs: 30 * second,
  jiraTransferMs: 5 * minute, // The largest attachment at about 5 Mbit/s.
  jiraAnswerBytesMax: 64 * mebibyte, // A page of tickets with long comments is a few.
  jiraPageSize: 50, // The most ids that Cloud reconciles with its lagging index in one search.
  jiraPagesMax: 200, // 10,000 tickets or comments. A server that never says "last" must not hold us.
  jiraHoldMaxMs: hour, // Jira's quotas are hourly, so a longer Retry-After is a mistake.
  jiraCommentCharsMax: 30_000, // Jira takes 32,767, and does not say how it counts rich text.
  jiraNestingMax: 64, // The editor nests about ten deep.
  webhookBytesMax: 2 * mebibyte, // A delivery holds a whole ticket. Polling finds one that is larger.
  webhookReadMs: 10 * second,
  webhookReadsMax: 64, // Bodies in memory before their signatures are known.
  webhooksPerSecondMax: 100, // Room for a bulk edit. Jira repeats what we refuse.
  webhooksRememberedMax: 10_000, // A forgotten repeat only costs one more look at its ticket.
  slackRequestMs: 5 * second, // Also the longest Retry-After that a notice waits for.
  slackHeaderCharsMax: 150, // These three are Slack's own bounds.
  slackSectionCharsMax: 3000,
  slackBlocksMax: 50,

  keyframesMax: 12, // Enough for the steps of a bug, and few enough for a model to study each.
  keyframeSideMaxPixels: 1920, // Text stays legible, and models scale down anything larger.
  keyframeBytesMax: 8 * mebibyte, // Above a JPEG of pure noise at that size.
  keyframeAfterInputMs: 300, // Time for a page to answer a click or a key.
  recordingSamplesMax: 300, // Each costs a JPEG, and together they must cost far less than the decoding.
  recordingStepMinMs: 100,
  recordingMaxMs: 30 * minute, // Beyond it, samples are too far apart to show a bug.
  recordingFramesMax: 30 * 60 * 120, // That long, at the 120 frames a second of a recent phone.
  recordingPixelsMax: 7680 * 4320, // A small file can claim frames that fill the memory.
  recordingDecodeMs: 4 * minute,
};

export type TicketBounds = typeof ticketBounds;
export type Caps = typeof defaultCaps;
