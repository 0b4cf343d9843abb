import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bot, makeApp, pat } from './github/app.ts';
import { makeFaults } from './github/faults.ts';
import { gitRoute, makeStore } from './github/git.ts';
import { graphqlRoute } from './github/graphql.ts';
import { makeIssues } from './github/issues.ts';
import { makePeople } from './github/people.ts';
import { restRoute } from './github/rest.ts';
import { serveForge } from './serve-forge.ts';

/**
 * GitHub on loopback, with one repository, `acme/web`, that starts as a copy of the repository in `from`. Queries run
 * against the real GraphQL schema, and git is served by `git http-backend`.
 *
 * Every request has a name, by which `faults` picks it: `token`, `query`, `fetch`, `offer` (the start of a push),
 * `push`, `rerun`, `rest` (any other REST read), or a mutation's own, such as `createPullRequest` or `addComment`.
 */
export async function startGitHub(from: string, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'issue-fixer-github-'));
  const hub = {
    // Each of these can be given in `options`, or changed later through `settings`.
    enterprise: false,
    permissions: { metadata: 'read', contents: 'write', pull_requests: 'write', checks: 'read', statuses: 'read' },
    labels: ['bug'],
    users: ['ann', 'bob'],
    teams: ['acme/web-team'],
    drafts: true,
    archived: false,
    isPrivate: true,
    hasIssues: true,
    signs: true,
    /** The ids of pull requests that make any query for them by id end with a 502. */
    choking: [],
    /** The rules of rulesets, as the REST API lists them for a branch. */
    rules: [],
    /** Those that only `main` has. */
    mainRules: [],
    /** The ids of the rulesets that we may bypass. */
    bypassed: [],
    pageSize: 100,
    /** A query for more pull requests than this takes too long, and ends with a 502. */
    batchMax: 100,
    ...options,

    /** With the option `token`, there is no App, and we act as the user `pat`. */
    viewer: options.token ? pat : bot,
    store: makeStore(from, folder),
    pullRequests: [],
    suites: [],
    statuses: [],
    /** How often the files of a pull request have been worked out. */
    diffs: 0,
    faults: makeFaults(),
    requests: [],
  };
  hub.issues = makeIssues(hub);
  const app = makeApp(hub);

  function route(request) {
    if (request.path.startsWith('/acme/web.git/')) return gitRoute(hub, app, request);
    if (request.path === (hub.enterprise ? '/api/graphql' : '/graphql')) return graphqlRoute(hub, app, request);
    return hub.issues.route(app, request) ?? restRoute(hub, app, request);
  }

  const close = await serveForge(hub, route);

  return {
    /** For `forge` in the configuration, beside `kind: github`. */
    options: { repository: 'acme/web', apiUrl: hub.enterprise ? `${hub.url}/api/v3` : hub.url, gitUrl: hub.url },
    env: app.env,
    settings: hub,
    /** Each has id, number, url, title, body, isDraft, state, headRefName, labels, reviewers, comments and reviews. */
    pullRequests: hub.pullRequests,
    /** The name of every request so far. */
    requests: hub.requests,
    branches: hub.store.branches,
    /** Runs git in the server's repository. */
    git: hub.store.git,
    /** Every credential so far, in each form that it travels in. */
    secrets: app.secrets,
    faults: { ...hub.faults, revoke: app.revoke, expireTokens: app.expireTokens },
    person: makePeople(hub),
    issues: hub.issues,
    close,
  };
}
