import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { setUp as setUpIssues } from '../trackers/github/set-up.ts';
import { checkExchanges } from './described.ts';
import { members, setUp, signal } from './members.ts';

const folder = process.env.ISSUE_FIXER_OPENAPI;
const read = (name: string) => readFileSync(join(folder, name), 'utf8');
const setUpNamed = (name: string) => setUp(members.find((member) => member.name === name));

test.skipIf(!folder)("our requests and the fake's answers agree with GitLab's OpenAPI description", async () => {
  const { host, forge, publish, news, commitOn } = await setUpNamed('GitLab');
  const { person, faults, hub } = host;
  await forge.verify();
  const first = await publish();
  const request = host.find(first);
  await publish({ onto: first.head, marker: 'cart/1/12', files: { 'b.js': 'b\n' } });
  // As if the comment of an earlier try had been listed late.
  const copy = () => request.comments.push({ ...request.comments[0], id: 999 });
  faults.before('read', copy, { skip: 1 });
  await forge.comment(first.pullRequest.id, 'cart/1/13', 'Proven again.', signal);
  person.review(request, 'Nearly.');
  person.comment(request, 'Round it.', 'ann', {
    position: { new_path: 'a', new_line: 1 },
    resolved: false,
    internal: false,
  });
  person.runJob(request);
  await news(first);
  hub.jobs.at(-1).status = 'failed';
  await news(first);
  commitOn(request.branch, { 'note.txt': 'mine' });
  await forge.openPullRequests(signal);
  person.merge(request);
  await news(first);

  const exchanges = hub.exchanges.filter(({ path }) => path.startsWith('/api/'));
  const found = checkExchanges(parse(read('gitlab.yaml'), { maxAliasCount: -1 }), exchanges, { prefix: '/api/v4' });
  expect(found.operations).toHaveLength(19);
  expect(found.faults).toEqual(
    [
      // The description lacks notes and users. Their fields follow the entities in GitLab's source.
      'DELETE /projects/N/merge_requests/N/notes/N is not described',
      'GET /projects/N/merge_requests/N/notes is not described',
      'POST /projects/N/merge_requests/N/notes is not described',
      'GET /user: answer.commit_email is not described',
      'GET /users is not described',
      // The description takes "string" for any field whose type the source does not state.
      'GET /projects/{id}/members/all/{user_id}: answer.access_level is no string',
      'GET /projects/{id}/merge_requests/{merge_request_iid}: answer.source_project_id is no string',
      'GET /projects/{id}/merge_requests: answer.source_project_id is no string',
      'POST /projects/{id}/merge_requests: answer.source_project_id is no string',
      'PUT /projects/{id}/merge_requests/{merge_request_iid}: answer.source_project_id is no string',
      // GitLab splits a string at its commas, and Gitbeaker takes nothing else.
      'POST /projects/{id}/merge_requests: request.labels is no array',
    ].sort(),
  );
});

test.skipIf(!folder)("our REST requests and the fake's answers agree with GitHub's OpenAPI description", async () => {
  const { host, forge, publish, news } = await setUpNamed('GitHub as an App');
  const parameters = { operator: 'starts_with', pattern: 'fix/', negate: false };
  host.hub.rules = [{ type: 'branch_name_pattern', ruleset_id: 1, parameters }];
  host.hub.permissions.actions = 'write';
  await forge.findRefusals({ branch: 'fix', baseBranch: 'main', message: 'Fix', email: 'a@example.test' }, signal);
  const publication = await publish();
  for (let run = 0; run < 2; run++) {
    host.person.runCheck(host.find(publication));
    host.person.postStatus(host.find(publication), 'failure');
    await news(publication);
  }
  const { github, tracker, ann } = await setUpIssues({ isPrivate: false });
  ann.open();
  await tracker.search();

  const exchanges = [...host.hub.exchanges, ...github.settings.exchanges].filter(({ path }) =>
    /^\/(app|repos)\//.test(path),
  );
  const { operations, faults } = checkExchanges(JSON.parse(read('github.json')), exchanges);
  expect([operations.length, faults]).toEqual([8, []]);
});
