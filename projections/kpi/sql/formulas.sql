-- Each formula gives one row for each thing that it counts, so `x` can be averaged and the rows are the denominator.
-- `chosen` is the tickets that were admitted in the window and belong to the app. To run a formula yourself:
--   CREATE TEMP VIEW chosen AS FROM tickets;

-- name: intake
SELECT 1 AS x FROM chosen;

-- name: pullRequestRate
SELECT published_at IS NOT NULL AND NOT by_person AS x FROM chosen;

-- name: personConfirmedRate
SELECT published_at IS NOT NULL AND by_person AS x FROM chosen;

-- name: filteredRate
SELECT published_at IS NULL AND outcome = 'declined' AS x FROM chosen;

-- name: unfixedRate
SELECT published_at IS NULL AND outcome = 'unfixed' AS x FROM chosen;

-- name: failedRate
SELECT published_at IS NULL AND outcome = 'failed' AS x FROM chosen;

-- name: cancelledRate
SELECT published_at IS NULL AND outcome = 'cancelled' AS x FROM chosen;

-- name: unfinishedRate
SELECT published_at IS NULL AND coalesce(outcome, 'waiting') = 'waiting' AS x FROM chosen;

-- name: minutesToPullRequest
SELECT date_diff('millisecond', admitted_at, published_at) / 60000 AS x FROM chosen WHERE published_at IS NOT NULL;

-- name: mergeRateReviewed
SELECT state = 'merged' AS x FROM outcomes JOIN chosen USING (ticket) WHERE state <> 'open';

-- name: mergeRateAll
SELECT state = 'merged' AS x FROM outcomes JOIN chosen USING (ticket);

-- name: cleanMergeRate
SELECT NOT edited AS x FROM outcomes JOIN chosen USING (ticket) WHERE state = 'merged';

-- name: revertRate
SELECT reverted AS x FROM outcomes JOIN chosen USING (ticket) WHERE state = 'merged';

-- name: reopenRate
SELECT reopened AS x FROM outcomes JOIN chosen USING (ticket) WHERE state = 'merged';

-- name: rootCauseAccuracy
SELECT score AS x FROM grades JOIN chosen USING (ticket) WHERE grade <> 'INDETERMINATE';

-- name: indeterminateShare
SELECT grade = 'INDETERMINATE' AS x FROM grades JOIN chosen USING (ticket);

-- name: shortWayRate
SELECT way = 'short' AS x FROM ways JOIN chosen USING (ticket);

-- name: shortWayFirstRoundRate
SELECT published_at IS NOT NULL AND coalesce(second_round_at > published_at, true) AS x
FROM ways JOIN chosen USING (ticket) WHERE way = 'short' AND (outcome <> 'waiting' OR published_at IS NOT NULL);

-- name: shortWayMergeRate
SELECT state = 'merged' AS x FROM outcomes JOIN ways USING (ticket) JOIN chosen USING (ticket)
WHERE way = 'short' AND state <> 'open';

-- name: shortWayCost
SELECT usd AS x, 1 AS per FROM ways JOIN chosen USING (ticket) WHERE way = 'short' AND (SELECT max(usd) FROM chosen) > 0;

-- name: longWayFirstRoundRate
SELECT published_at IS NOT NULL AND coalesce(second_round_at > published_at, true) AS x
FROM ways JOIN chosen USING (ticket) WHERE way = 'long' AND (outcome <> 'waiting' OR published_at IS NOT NULL);

-- name: longWayMergeRate
SELECT state = 'merged' AS x FROM outcomes JOIN ways USING (ticket) JOIN chosen USING (ticket)
WHERE way = 'long' AND state <> 'open';

-- name: longWayCost
SELECT usd AS x, 1 AS per FROM ways JOIN chosen USING (ticket) WHERE way = 'long' AND (SELECT max(usd) FROM chosen) > 0;

-- name: timeoutRate
-- By ticket, since the runs of one ticket are not independent trials.
SELECT ticket IN (SELECT ticket FROM phase_runs WHERE timed_out) AS x FROM chosen;

-- name: costPerTicket
-- An agent that reports no cost is not free, so where none was reported there are no rows.
SELECT usd AS x, 1 AS per FROM chosen WHERE (SELECT max(usd) FROM chosen) > 0;

-- name: costPerMergedFix
-- The tickets that led nowhere are paid for too.
SELECT usd AS x, (SELECT count(*) FROM outcomes WHERE outcomes.ticket = chosen.ticket AND state = 'merged') AS per
FROM chosen WHERE (SELECT max(usd) FROM chosen) > 0;

-- name: auditCost
-- Audits belong to no ticket and no app, so they count by when they ran. Each audit or improvement is a generation.
SELECT sum(x) AS x FROM (
  SELECT recorded_at, generation, total_usd - lag(total_usd, 1, 0) OVER (ORDER BY seq) AS x FROM spending WHERE ticket = 'auditor'
) WHERE x > 0 AND epoch_ms(recorded_at) >= $from AND epoch_ms(recorded_at) < $to AND $app::VARCHAR IS NULL
GROUP BY generation;

-- name: hoursSaved
-- Every review is charged. A fix that was reverted, or whose ticket came back, saved nothing.
SELECT
  if(state = 'merged' AND NOT (reverted OR reopened), if(edited, $editedCredit, 1), 0) * $fixHours - $reviewHours AS x
FROM outcomes JOIN chosen USING (ticket) WHERE state <> 'open';

-- name: gradeShares
SELECT grade AS x FROM grades JOIN chosen USING (ticket);

-- name: rejectionShares
-- Of those that have a label, so that a share does not grow as audits label more.
SELECT rejection_cause AS x FROM outcomes JOIN chosen USING (ticket) WHERE state = 'closed' AND rejection_cause IS NOT NULL;

-- name: unlabelledShare
SELECT coalesce(rejection_cause, 'unlabelled') AS x FROM outcomes JOIN chosen USING (ticket) WHERE state = 'closed';

-- name: phaseMinutes
-- Runs that failed or timed out count: without them a phase that overruns looks quick. Interrupted runs do not.
SELECT phase, minutes AS x, timed_out FROM phase_runs JOIN chosen USING (ticket) WHERE result <> 'interrupted';
