import { badCredentials, notAccessible } from './app.ts';

export function restRoute(hub, app, request) {
  const prefix = hub.enterprise ? '/api/v3' : '';
  const match = (method, pattern) => request.method === method && request.path.match(`^${prefix}${pattern}$`);
  const guarded = (name, allowed, answer) => ({
    name,
    answer() {
      if (!app.accepts(request)) return badCredentials;
      return allowed ? answer() : { status: 403, json: { message: notAccessible } };
    },
  });

  const token = match('POST', '/app/installations/(\\d+)/access_tokens');
  if (token) return { name: 'token', answer: () => app.mint(token[1], request) };

  const statuses = match('GET', '/repos/acme/web/commits/(\\w+)/statuses');
  if (statuses) {
    const size = Math.min(Number(request.search.get('per_page') ?? 30), hub.pageSize);
    const start = (Number(request.search.get('page') ?? 1) - 1) * size;
    const all = hub.statuses
      .filter(({ commit }) => commit === statuses[1])
      .map(({ commit: _, ...status }) => status)
      .toReversed();
    return guarded('rest', hub.permissions.statuses, () => ({ json: all.slice(start, start + size) }));
  }

  if (match('GET', '/repos/acme/web/actions/runs')) {
    const runs = hub.suites
      .filter(({ commit }) => commit === request.search.get('head_sha'))
      .map(({ number, attempt, conclusion }) => ({
        id: number,
        run_attempt: attempt,
        conclusion: conclusion?.toLowerCase() ?? null,
      }));
    return guarded('rest', hub.permissions.actions, () => ({ json: { workflow_runs: runs } }));
  }

  const ruled = match('GET', '/repos/acme/web/rules/branches/(.+)');
  if (ruled)
    return guarded('rest', true, () => ({ json: [...hub.rules, ...(ruled[1] === 'main' ? hub.mainRules : [])] }));
  const ruleset = match('GET', '/repos/acme/web/rulesets/(\\d+)');
  if (ruleset) {
    const json = {
      name: `Rules ${ruleset[1]}`,
      current_user_can_bypass: hub.bypassed.includes(Number(ruleset[1])) ? 'always' : 'never',
    };
    return guarded('rest', true, () => ({ json }));
  }

  const logs = match('GET', '/repos/acme/web/actions/jobs/(\\d+)/logs');
  if (logs) {
    const headers = { location: `${hub.url}/stored-logs/${logs[1]}` };
    return guarded('rest', hub.permissions.actions, () => ({ status: 302, headers, body: '' }));
  }
  const job = hub.suites.flatMap(({ runs }) => runs).find((run) => request.path === `/stored-logs/${run.databaseId}`);
  if (job) return { name: 'log', answer: () => ({ headers: { 'content-type': 'text/plain' }, body: job.log }) };

  const rerun = match('POST', '/repos/acme/web/actions/runs/(\\d+)/rerun-failed-jobs');
  if (rerun) {
    return guarded('rerun', hub.permissions.actions === 'write', () => {
      const suite = hub.suites.find(({ number }) => number === Number(rerun[1]));
      Object.assign(suite, { attempt: suite.attempt + 1, conclusion: null });
      return { status: 201, json: {} };
    });
  }

  return { name: 'unknown', answer: () => ({ status: 404, json: { message: 'Not Found' } }) };
}
