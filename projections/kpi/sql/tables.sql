-- Made again from the facts whenever the log has grown, so a changed formula rescores all of history.

-- name: tickets
-- One row for each ticket, however often it was retried.
CREATE OR REPLACE TABLE tickets AS
WITH latest AS (
  SELECT
    ticket,
    arg_max(key, seq) AS key,
    arg_max(title, seq) AS title,
    arg_max(app, seq) AS app, -- The last that was known.
    min(recorded_at) AS admitted_at,
    arg_max_null(outcome, seq) AS outcome,
    arg_max_null(cause, seq) AS cause
  FROM ticket_events GROUP BY ticket
), first_push AS (
  SELECT ticket, min(recorded_at) AS published_at, bool_and(by_person) AS by_person FROM publications GROUP BY ticket
), spent AS (
  SELECT ticket, max(total_runs) AS agent_runs, arg_max(total_usd, seq) AS usd FROM spending GROUP BY ticket
)
SELECT latest.*, published_at, by_person, coalesce(agent_runs, 0) AS agent_runs, coalesce(usd, 0) AS usd
FROM latest LEFT JOIN first_push USING (ticket) LEFT JOIN spent USING (ticket);

-- name: phase_runs
-- One row for each run of a phase. `result` is null while it runs, and if it crashed or was cancelled.
CREATE OR REPLACE VIEW phase_runs AS
SELECT
  ticket, step, phase, round, model,
  starts.recorded_at AS started_at,
  ends.recorded_at AS ended_at,
  date_diff('millisecond', starts.recorded_at, ends.recorded_at) / 60000 AS minutes,
  result, verdict, timed_out, usd
FROM phase_starts AS starts LEFT JOIN phase_ends AS ends USING (ticket, step);

-- name: ways
-- One row for each ticket whose cause was found. It took the short way if it first went straight to the fix.
CREATE OR REPLACE VIEW ways AS
SELECT
  ticket,
  if(arg_min(verdict, step) = 'OBVIOUS', 'short', 'long') AS way,
  list(ended_at ORDER BY step)[2] AS second_round_at
FROM phase_runs WHERE phase = 'analyze' AND verdict IN ('OBVIOUS', 'FOUND') GROUP BY ticket;

-- name: pull_requests
-- One row for each pull request, or local branch, with its follow-ups.
CREATE OR REPLACE TABLE pull_requests AS
SELECT
  ticket, generation,
  arg_max(pull_request, seq) AS pull_request,
  arg_max(url, seq) AS url,
  arg_max(branch, seq) AS branch,
  min(recorded_at) AS opened_at,
  count(*) - 1 AS follow_ups,
  arg_min(draft, seq) AS draft,
  arg_min(by_person, seq) AS by_person
FROM publications GROUP BY ticket, generation;

-- name: outcomes
-- What people did with each pull request or branch. A branch of shadow mode or of 0.1.0 has no row.
CREATE OR REPLACE TABLE outcomes AS
WITH reviews AS (
  SELECT
    pull_request,
    arg_max_null(result, seq) AS result,
    epoch_ms(arg_max_null(ended_ms, seq)) AS ended_at,
    bool_or(ticket_reopened) AS ticket_reopened,
    bool_or(type = 'edited') AS edited,
    arg_max(data -> 'files', seq) FILTER (type = 'pushed')::VARCHAR[] AS our_files,
    arg_max(data -> 'files', seq) FILTER (type = 'edited')::VARCHAR[] AS edited_files
  FROM review_events GROUP BY pull_request
), later_commits AS (
  SELECT pull_request, unnest(from_json(
    data -> 'commits', '[{"commit": "VARCHAR", "files": ["VARCHAR"], "namesTicket": "BOOLEAN", "reverts": "BOOLEAN"}]'
  ), recursive := true)
  FROM review_events WHERE type = 'followed'
), aftermath AS (
  -- A commit that merely touches our files is no evidence: it was found because it does.
  SELECT
    pull_request,
    bool_or(reverts) AS reverts,
    flatten(list(files) FILTER (namesTicket AND NOT reverts)) AS later_files
  FROM later_commits
  WHERE "commit" NOT IN (SELECT merge_commit FROM review_events WHERE merge_commit IS NOT NULL)
  GROUP BY pull_request
), labelled AS (
  SELECT pull_request, arg_max(cause, seq) AS cause FROM labels GROUP BY pull_request
)
SELECT
  ticket, pull_request, url,
  coalesce(result, 'open') AS state,
  ended_at,
  coalesce(edited, false) AS edited,
  state = 'merged' AND coalesce(reverts, false) AS reverted,
  coalesce(ticket_reopened, false) AS reopened,
  list_sort(list_distinct(our_files)) AS our_files,
  -- Edits to a pull request that was then closed were given up with it.
  list_sort(list_distinct(list_concat(if(state = 'merged', edited_files, []), later_files))) AS their_files,
  if(state = 'closed', cause, NULL) AS rejection_cause
FROM (SELECT DISTINCT ticket, pull_request, url FROM pull_requests WHERE pull_request IS NOT NULL)
LEFT JOIN reviews USING (pull_request)
LEFT JOIN aftermath USING (pull_request)
LEFT JOIN labelled USING (pull_request);

-- name: grades
-- The root-cause grade of each reviewed pull request. `score` is precision: the share of our files that people's
-- own fix also changed. A merge that people neither edited, reverted nor reopened is correct by definition.
CREATE OR REPLACE TABLE grades AS
SELECT
  ticket, pull_request,
  CASE
    WHEN state = 'merged' AND NOT (edited OR reverted OR reopened) THEN 1
    WHEN len(their_files) > 0 AND len(our_files) > 0 THEN len(list_intersect(our_files, their_files)) / len(our_files)
  END AS score,
  CASE
    WHEN score IS NULL THEN 'INDETERMINATE'
    WHEN score = 1 THEN 'CORRECT'
    WHEN score > 0 THEN 'PARTIAL'
    ELSE 'INCORRECT'
  END AS grade
FROM outcomes WHERE state <> 'open';
