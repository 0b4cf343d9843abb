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

  proofRuns: 3,
  flakyProofRuns: 10, // After two runs on one tree have disagreed.

  leaseMs: 10 * second, // How long a dead worker keeps a ticket, or a dead leader its place.
  heartbeatMs: 2 * second,
  queuePollMs: 500, // Redeliveries are not announced, so an idle worker looks this often.
  stopGraceMs: 20 * second, // On SIGTERM. Within the 90 s that systemd waits by default.

  natsRequestMs: 3 * second, // A reply lost in a restart is asked for again well within a lease.
  natsRetryMs: 100,
  natsPatienceMs: minute, // After this the step gives up, and its ticket is redelivered.
  readBatchMax: 2000,
  reasonCharsMax: 2000, // Keeps events small. The whole text is in the phase's artifacts.
  answerCharsMax: 20_000,
  phaseSlackMs: 30 * minute, // On top of an agent's budget: set-up before it, and our own runs after it.
  meterStepUsd: 0.05, // A running agent's cost is recorded this often, so a crash forgets no more.
  cachedActorsMax: 256,

  gitLocalMs: 5 * minute, // Enough to check out a very large tree. A named pipe in a tree hangs git for ever.
  gitRemoteMs: 30 * minute, // The first fetch brings a branch's whole history.
  gitSilenceMs: 2 * minute, // A transfer that sends nothing for this long is dead.
  gitKillGraceMs: 2 * second, // For git to remove its lock files.
  gitOutputMaxBytes: 256 * mebibyte, // Above GitHub's limit for one file.

  holdMinMs: minute, // A reset time in the past must not turn a wait into a busy loop.
  outageRetryMinMs: 5 * second,
  outageRetryMaxMs: 5 * minute,
  outageBudgetMs: 2 * hour, // A service that is down for longer needs a person.
  parkedProbeMs: 5 * minute,
  diskFreeMinBytes: 1024 * mebibyte, // Room for the running tickets to finish and be recorded.
  diskProbeMs: minute,
  bulkyArtifactTtlMs: 30 * day, // Video, traces and transcripts.

  ticketFileBytesMax: 256 * 1024, // Every prompt carries the ticket. Longer logs belong in an attachment.
  ticketTitleCharsMax: 255, // Jira's own bound for a summary.
  ticketSettleMs: 250, // A ticket file that changed more recently may be half-written.
  ticketFolderProbeMs: 200, // A folder cannot be watched before it exists, so we look for it this often.
  ticketFilesPerTurn: 500, // A large folder is read in turns, so that heartbeats and open files stay in bounds.
  attachmentsMax: 30, // More than a model can look at in one phase.
  attachmentBytesMax: 200 * mebibyte, // A five-minute screen recording.
  attachmentsBytesMax: 300 * mebibyte, // One ticket's attachments are in memory together.
  attachmentNameBytesMax: 120, // Leaves room for a prefix within the 255 that file systems allow.
};

export type TicketBounds = typeof ticketBounds;
export type Caps = typeof defaultCaps;
