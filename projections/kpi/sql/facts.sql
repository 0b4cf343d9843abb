-- One row for each event that matters to the figures. `seq` is the event's place in the log, `ticket` is the
-- tracker's stable id, and times are UTC. Rows are only ever added, and all other tables are made from these.

-- How far the tables have read, in which log, and with which version of these files.
CREATE TABLE progress (source VARCHAR, seq BIGINT, entry VARCHAR);

-- A ticket arrived, was renamed, found its app, came to rest or left it. `outcome` is null while work is owed.
CREATE TABLE ticket_events (
  seq BIGINT, recorded_at TIMESTAMP, ticket VARCHAR,
  key VARCHAR, title VARCHAR, app VARCHAR, outcome VARCHAR, cause VARCHAR
);

CREATE TABLE phase_starts (
  seq BIGINT, recorded_at TIMESTAMP, ticket VARCHAR,
  step INTEGER, phase VARCHAR, round INTEGER, model VARCHAR
);

-- `result` is completed, failed or interrupted. A run that crashed or was cancelled has no row.
CREATE TABLE phase_ends (
  seq BIGINT, recorded_at TIMESTAMP, ticket VARCHAR,
  step INTEGER, result VARCHAR, verdict VARCHAR, timed_out BOOLEAN, usd DOUBLE
);

-- Each judgement of a spec: on the base (confirm), on a fix (validate), and before the push (commit).
-- `spec` and `tree` are null where the verdict discarded them, and `spec` also where a person judged instead.
CREATE TABLE proofs (
  seq BIGINT, recorded_at TIMESTAMP, ticket VARCHAR,
  phase VARCHAR, verdict VARCHAR, spec VARCHAR, base VARCHAR, tree VARCHAR, flaky BOOLEAN
);

-- Each push of a fix or a follow-up. `pull_request` may be a branch's id, and is null where nothing follows the branch.
CREATE TABLE publications (
  seq BIGINT, recorded_at TIMESTAMP, ticket VARCHAR,
  generation INTEGER, branch VARCHAR, pull_request VARCHAR, url VARCHAR, draft BOOLEAN, by_person BOOLEAN
);

-- The ledger's running totals, which include runs that failed or crashed. Audits are the ticket `auditor`.
CREATE TABLE spending (
  seq BIGINT, recorded_at TIMESTAMP, ticket VARCHAR,
  total_runs INTEGER, total_usd DOUBLE, generation INTEGER
);

-- What people did with a pull request: the event, and how the pull request stood after it.
CREATE TABLE review_events (
  seq BIGINT, recorded_at TIMESTAMP, pull_request VARCHAR,
  type VARCHAR, data JSON, result VARCHAR, ended_ms BIGINT, merge_commit VARCHAR, ticket_reopened BOOLEAN
);

-- Why a pull request was closed, as labelled by a model.
CREATE TABLE labels (
  seq BIGINT, recorded_at TIMESTAMP, pull_request VARCHAR,
  cause VARCHAR
);
