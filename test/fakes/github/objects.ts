import { notAccessible } from './app.ts';

export const refusal = (type, message) => Object.assign(new Error(message), { type });

export function need(hub, permission, level = 'read') {
  if (![level, 'write'].includes(hub.permissions[permission])) throw refusal('FORBIDDEN', notAccessible);
}

export const authoredBy = (hub, author) => ({ author, viewerDidAuthor: author?.login === hub.viewer.login });

export function addPullRequest(hub, author, fields) {
  const number = hub.pullRequests.length + 1;
  const pullRequest = {
    id: `PR_${number}`,
    number,
    url: `${hub.url}/acme/web/pull/${number}`,
    state: 'OPEN',
    isCrossRepository: false,
    labels: [],
    reviewers: [],
    comments: [],
    reviews: [],
    ...authoredBy(hub, author),
    ...fields,
  };
  hub.pullRequests.push(pullRequest);
  return follow(hub, pullRequest);
}

/** An open pull request follows its branch and its base. A finished one keeps the last commits that it saw. */
export function follow(hub, pullRequest) {
  if (pullRequest.state !== 'OPEN') return pullRequest;
  pullRequest.headRefOid = hub.store.head(pullRequest.headRefName) ?? pullRequest.headRefOid;
  pullRequest.baseRefOid = hub.store.head(pullRequest.baseRefName);
  return pullRequest;
}

export const stale = (hub, items) => (hub.faults.isLagging() ? items.filter((item) => !item.viewerDidAuthor) : items);

const suiteObject = (suite) => ({
  ...suite,
  __typename: 'CheckSuite',
  app: { slug: 'github-actions' },
  checkRuns: ({ filterBy }) =>
    suite.runs.filter(
      (run) => filterBy?.checkType === 'ALL' || run === suite.runs.findLast(({ name }) => name === run.name),
    ),
});

function commitObject(hub, oid) {
  const [tree, parents, author, committer, message] = hub.store
    .remembered('show', '-s', '--format=%T%x00%P%x00%an%x00%cn%x00%B', oid)
    .split('\0');
  return {
    __typename: 'Commit',
    id: `C_${oid}`,
    oid,
    message,
    tree: { oid: tree },
    parents: parents
      .split(' ')
      .filter(Boolean)
      .map((parent) => ({ oid: parent })),
    author: { name: author },
    committer: { name: committer },
    checkSuites() {
      need(hub, 'checks');
      return hub.suites.filter(({ commit }) => commit === oid).map(suiteObject);
    },
    status() {
      need(hub, 'statuses');
      const latest = new Map(
        hub.statuses.filter(({ commit }) => commit === oid).map(({ context, state }) => [context, state]),
      );
      const state = ['failure', 'error', 'pending', 'success'].find((each) => [...latest.values()].includes(each));
      return state && { state: state.toUpperCase() };
    },
  };
}

export function pullRequestObject(hub, pullRequest) {
  const { baseRefOid, headRefOid, comments, reviews } = follow(hub, pullRequest);
  const { lines } = hub.store;
  return {
    ...pullRequest,
    __typename: 'PullRequest',
    repository: { isPrivate: hub.isPrivate },
    comments: () => stale(hub, comments),
    latestReviews: reviews,
    commits: () =>
      lines('rev-list', '--reverse', `${baseRefOid}..${headRefOid}`).map((oid) => ({ commit: commitObject(hub, oid) })),
    files() {
      hub.diffs++;
      if (pullRequest.hidesFiles) throw refusal('UNPROCESSABLE', 'The diff is too large.');
      return lines('diff', '--name-only', `${baseRefOid}...${headRefOid}`).map((path) => ({ path }));
    },
  };
}

const repositoryObject = (hub) => ({
  __typename: 'Repository',
  id: 'R_web',
  isPrivate: hub.isPrivate,
  isArchived: hub.archived,
  ...hub.issues.repositoryFields,
  defaultBranchRef: () => ({ name: hub.store.git('symbolic-ref', '--short', 'HEAD') }),
  labels: hub.labels.map((name) => ({ name })),
  label: ({ name }) => (hub.labels.includes(name) ? { id: `LA_${name}` } : null),
  pullRequests({ headRefName, states, orderBy }) {
    need(hub, 'pull_requests');
    const found = stale(hub, hub.pullRequests)
      .filter((each) => (!headRefName || each.headRefName === headRefName) && (!states || states.includes(each.state)))
      .map((each) => pullRequestObject(hub, each));
    return orderBy?.direction === 'DESC' ? found.reverse() : found;
  },
});

export const unresolved = (what) => refusal('NOT_FOUND', `Could not resolve to ${what}.`);

export function queries(hub) {
  function node({ id }) {
    const withId = (items) => items.find((item) => item.id === id);
    const pullRequest = withId(hub.pullRequests);
    const review = withId(hub.pullRequests.flatMap(({ reviews }) => reviews));
    if (withId(hub.issues.all)) return hub.issues.node(id);
    if (pullRequest) return pullRequestObject(hub, pullRequest);
    if (review) return { ...review, __typename: 'PullRequestReview' };
    if (withId(hub.suites)) return suiteObject(withId(hub.suites));
    if (id.startsWith('C_')) return commitObject(hub, id.slice(2));
    return id === 'R_web' ? repositoryObject(hub) : unresolved(`a node with the global id of '${id}'`);
  }

  return {
    node,
    viewer: { ...hub.viewer, __typename: 'User', login: hub.token ? 'pat' : 'issue-fixer[bot]' },
    nodes: ({ ids }) => ids.map((id) => node({ id })),
    repository: ({ owner, name }) =>
      `${owner}/${name}` === 'acme/web'
        ? repositoryObject(hub)
        : unresolved(`a Repository with the name '${owner}/${name}'`),
    user: ({ login }) =>
      hub.users.includes(login) ? { id: `U_${login}` } : unresolved(`a User with the login of '${login}'`),
    organization: ({ login }) => ({
      team: ({ slug }) =>
        hub.permissions.members && hub.teams.includes(`${login}/${slug}`) ? { id: `T_${login}/${slug}` } : null,
    }),
  };
}
