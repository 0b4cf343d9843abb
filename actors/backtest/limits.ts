export const backtestLimits = {
  ticketsByDefault: 50,
  capUsdByDefault: 200, // Fifty tickets at a few dollars each.
  commitsMax: 20_000, // Of a branch, searched for the names of tickets. Older ones seldom still install.
  pullRequestsMax: 1000, // Ten requests to the forge.
  lookUpsMax: 1000, // Names in commits that the tracker is asked about. Each is one request.
  browserTestsMax: 5, // Of one real fix. Each takes a whole proof.
  patchCharsMax: 60_000, // Of each diff in the report, which stays small enough to send.
};
