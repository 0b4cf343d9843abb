import { addJob, addMergeRequest, addNote, follow } from './people.ts';

const projectId = 42;
const names = ['pat', 'ann', 'bob', 'eve'];
const user = (username) => ({ id: names.indexOf(username) + 1, username });
const refuse = (status, message) => ({ status, json: { message } });

function commitEntity({ store }, id) {
  const [parents, author_name, committer_name, message] = store
    .remembered('show', '-s', '--format=%P%x00%an%x00%cn%x00%B', id)
    .split('\0');
  return { id, parent_ids: parents.split(' '), author_name, committer_name, message };
}

/** A pipeline is the jobs of one commit, and has the id of its first. */
function pipelineEntity(hub, request) {
  const jobs = hub.jobs.filter(({ sha }) => sha === (request.pipelineSha ?? request.sha));
  const latest = [...new Map(jobs.map((job) => [job.name, job])).values()].filter((job) => !job.allow_failure);
  const status = ['pending', 'failed', 'success'].find((one) => latest.some((job) => job.status === one));
  return jobs.length > 0 ? { id: jobs[0].id, sha: jobs[0].sha, status } : null;
}

const jobEntity = ({ sha, log: _, ...job }) => ({ ...job, commit: { id: sha } });

function mergeRequestEntity(hub, request) {
  const { iid, title, state, sha, merged_at = null, closed_at = null, squash_commit_sha = null } = follow(hub, request);
  return {
    ...{ iid, title, state, sha, merged_at, closed_at, squash_commit_sha, merge_commit_sha: null },
    project_id: projectId,
    source_project_id: request.isFromFork ? 43 : projectId,
    source_branch: request.branch,
    description: request.body.trim(),
    web_url: request.url,
    author: user(request.author),
  };
}

function create(hub, { source_branch: branch, target_branch: base, title, description, labels, reviewer_ids }) {
  const open = hub.pullRequests.find((one) => one.state === 'opened' && one.branch === branch && !one.isFromFork);
  if (open) return refuse(409, [`Another open merge request already exists for this source branch: !${open.iid}`]);
  if ([...title].length > 255) return refuse(400, { title: ['is too long (maximum is 255 characters)'] });
  const reviewers = (reviewer_ids ?? []).map((id) => names[id - 1]);
  const fields = { branch, base, title, body: description, labels: labels.split(',').filter(Boolean), reviewers };
  return { status: 201, json: mergeRequestEntity(hub, addMergeRequest(hub, 'pat', fields)) };
}

/** By method and path, where `~` is the project and `#` one of its merge requests. An array is answered in pages. */
function routes(hub, query, input) {
  const { store } = hub;
  const is = (key, value) => [null, value].includes(query.get(key));
  const job = (id) => hub.jobs.find((one) => one.id === Number(id));
  const read = {
    'personal_access_tokens/self': () => ({ json: { scopes: hub.scopes } }),
    user: () => ({ json: { ...user('pat'), commit_email: 'pat@noreply.gitlab.test' } }),
    users: () => names.filter((name) => is('username', name)).map(user),
    '~': () => ({ json: { id: projectId, default_branch: 'main', visibility: hub.visibility, archived: false } }),
    '~/members/all/(\\d+)': (id) => {
      const access_level = hub.members[names[id - 1]];
      return access_level ? { json: { access_level } } : refuse(404, '404 Not found');
    },
    '~/repository/commits/(\\w+)': (id) => ({ json: commitEntity(hub, id) }),
    '~/merge_requests': () =>
      hub.pullRequests
        .filter(({ state, branch }) => is('state', state) && is('source_branch', branch))
        .map((request) => mergeRequestEntity(hub, request))
        .reverse(),
    '#': (request) => ({ json: { ...mergeRequestEntity(hub, request), head_pipeline: pipelineEntity(hub, request) } }),
    '#/commits': ({ baseSha, sha }) =>
      store.lines('rev-list', `${baseSha}..${sha}`).map((id) => ({ ...commitEntity(hub, id), parent_ids: [] })),
    '#/diffs': ({ baseSha, sha }) =>
      store.lines('diff', '--name-only', `${baseSha}...${sha}`).map((path) => ({ old_path: path, new_path: path })),
    '#/notes': ({ comments }) =>
      (query.get('sort') === 'asc' ? comments : comments.toReversed()).map((one) => ({
        ...one,
        author: user(one.author),
      })),
    '#/reviewers': ({ reviews }) =>
      Object.entries(reviews).map(([name, state]) => ({ user: user(name), state, created_at: '2027-01-01T00:00:00Z' })),
    '~/pipelines/(\\d+)/jobs': (id) => {
      const all = hub.jobs.filter(({ sha }) => sha === job(id).sha).reverse();
      return all
        .filter((one) => query.get('include_retried') || one === all.find(({ name }) => name === one.name))
        .map(jobEntity);
    },
    '~/jobs/(\\d+)/trace': (id) => ({ headers: { 'content-type': 'text/plain' }, body: job(id).log }),
  };
  return [
    ...Object.entries(read).map(([path, answer]) => ['GET', path, 'read', answer]),
    ['POST', '~/merge_requests', 'createPullRequest', () => create(hub, input)],
    [
      'PUT',
      '#',
      'updatePullRequest',
      (request) => ({ json: mergeRequestEntity(hub, Object.assign(request, { body: input.description })) }),
    ],
    ['POST', '#/notes', 'addComment', (request) => ({ status: 201, json: addNote(hub, request, 'pat', input.body) })],
    [
      'POST',
      '~/jobs/(\\d+)/retry',
      'rerun',
      (id) => ({ status: 201, json: jobEntity(addJob(hub, { ...job(id), status: 'pending' })) }),
    ],
    [
      'DELETE',
      '#/notes/(\\d+)',
      'deleteComment',
      (request, id) => {
        request.comments = request.comments.filter((note) => note.id !== Number(id));
        return { status: 204, body: '' };
      },
    ],
  ];
}

function paged(hub, { path, search }, items) {
  const size = Math.min(Number(search.get('per_page') ?? 20), hub.pageSize);
  const page = Number(search.get('page') ?? 1);
  const next = new URLSearchParams({ ...Object.fromEntries(search), page: page + 1 });
  const headers = page * size < items.length ? { link: `<${hub.url}${path}?${next}>; rel="next"` } : {};
  return { headers, json: items.slice((page - 1) * size, page * size) };
}

export function apiRoute(hub, app, request) {
  const input = JSON.parse(String(request.body) || '{}');
  for (const [method, path, name, act] of routes(hub, request.search, input)) {
    const pattern = path.replace('#', '~/merge_requests/(\\d+)').replace('~', `projects/(?:${projectId}|acme%2Fweb)`);
    const [matched, ...values] = (method === request.method && request.path.match(`^/api/v4/${pattern}$`)) || [];
    if (!matched) continue;
    const answer = () => {
      if (!app.accepts(request)) return refuse(401, '401 Unauthorized');
      if (method !== 'GET' && !hub.scopes.includes('api'))
        return { status: 403, json: { error: 'insufficient_scope' } };
      if (path.startsWith('#')) {
        const found = hub.pullRequests[values[0] - 1];
        if (!found || found.isBroken)
          return found ? refuse(500, '500 Internal Server Error') : refuse(404, '404 Not found');
        values[0] = follow(hub, found);
      }
      const result = act(...values);
      return Array.isArray(result) ? paged(hub, request, result) : result;
    };
    return { name, answer };
  }
  return { name: 'unknown', answer: () => refuse(404, '404 Project Not Found') };
}
