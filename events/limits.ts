import { day, hour, mebibyte, minute, second } from '../lib/units.ts';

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

  leaseMs: 10 * second, // How long a dead worker keeps a ticket, or a dead leader its place.
  heartbeatMs: 2 * second,
  lockPollMs: 400, // At most, between two tries for a lock.
  queuePollMs: 500, // Redeliveries are not announced, so an idle worker looks this often.
  stopGraceMs: 20 * second, // On SIGTERM. Within the 90 s that systemd waits by default.

  artifactBytesMax: 256 * mebibyte, // Above the largest attachment or transcript. Each is read into memory whole.

  liveWriteMs: second, // How often a running step's progress is stored, if it has made any.
  liveStepsMax: 500, // Running steps, and the newest of those that were cancelled, crashed or failed.
  // A step's progress is one message, and a server takes a mebibyte by default.
  liveTranscriptBytesMax: mebibyte / 2,
  liveLineCharsMax: 50_000,
  livePromptCharsMax: 70_000,
  liveRunsMax: 200,
  liveDetailCharsMax: 300,

  natsRequestMs: 3 * second, // A reply lost in a restart is asked for again well within a lease.
  natsRetryMs: 100,
  natsPatienceMs: minute, // After this the step gives up, and its ticket is redelivered.
  natsStartMs: 2 * minute, // After a kill it checks a large store before it answers.
  natsConnectRetryMs: 20,
  natsRoomPollMs: second, // How soon the local server follows its disk filling up, or having room again.
  natsSilencesMax: 4, // Requests in a row that the local server leaves unanswered before it is restarted.
  natsOrphanGraceMs: 5 * second, // An orphan ends itself. One that has not by now is killed.
  readBatchMax: 2000,
  objectChunkBytes: mebibyte / 2, // Each is one request to read. A server takes messages of twice that by default.
  reasonCharsMax: 2000, // Keeps events small. The whole text is in the phase's artifacts.
  titleCharsMax: 300,
  answerCharsMax: 20_000,
  phaseSlackMs: 30 * minute, // On top of an agent's budget: set-up before it, and our own runs after it.
  meterStepUsd: 0.05, // A running agent's cost is recorded this often, so a crash forgets no more.
  cachedActorsMax: 256,
  cachedArtifactsBytesMax: 8 * mebibyte,
  cachedArtifactOverheadBytes: 8192, // Node keeps small buffers in pools of this size, and one can pin a whole pool.
  budgetRetryMs: second, // While other runs hold the last of the day's money.
  errorPauseMs: second, // Keeps a loop that meets the same error from spinning.
  reviewsPollMs: 5 * minute,
  laterCommitsWatchMs: 14 * day, // How long after a pull request ends that commits still count as its aftermath.
  reviewCommentsMax: 100, // Per pull request.
  outcomeFilesMax: 200, // Listed for one commit.
  laterCommitsMax: 20, // Recorded in one event.
  idleGarbageMs: 10 * minute, // A worker that has had nothing to do for this long tidies its repository.

  auditCycleMs: 14 * day,
  improveTriesMax: 2, // One more change, told what the gate printed.

  agentGraceMs: 2 * second, // After the marker, for the agent to report its cost and leave by itself.
  promptValueCharsMax: 60_000, // About 15,000 tokens. A pasted log must leave the model room to work.

  natsRepeatWindowMs: 2 * minute, // The server knows a repeated append for this long, and answers as it did at first.
  lateCostMs: hour, // After its grant has lapsed, a run's last dollars are still counted for this long.
  ownerSilenceMs: 15 * minute, // Past its step's deadline or its last event, an owner is taken for dead.
  requeueMs: 20 * second, // How soon the leader notices that a queued ticket's message is gone.
  abandonMs: 10 * minute, // A step that was told to end is waited for this long. Some git commands cannot be ended.

  holdMinMs: minute, // A reset time in the past must not turn a wait into a busy loop.
  outageRetryMinMs: 5 * second,
  outageRetryMaxMs: 5 * minute,
  outageBudgetMs: 2 * hour, // A service that is down for longer needs a person.
  parkedProbeMs: 5 * minute,
  diskFreeMinBytes: 1024 * mebibyte, // Room for the running tickets to finish and be recorded.
  diskProbeMs: 10 * second,
  diskHoldMs: 30 * minute, // Renewed while the disk stays full, and lifted as soon as it is not.
  bulkyArtifactTtlMs: 30 * day, // Video and transcripts.
};

export type TicketBounds = typeof ticketBounds;
export type Caps = typeof defaultCaps;
