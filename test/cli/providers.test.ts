// A whole ticket through each agent, tracker and forge, in as few tickets as meet them all. Every write loses its reply.
// A `command` agent, a GitHub App and Slack have theirs in team.test.ts.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { closedClouds } from '../adapters/agents/members.ts';
import { bash, read, startAnthropic, startGateway, tool, turnUsd, writeResult } from '../fakes/anthropic.ts';
import { awsKeys, startBedrock } from '../fakes/bedrock.ts';
import { startGitHub } from '../fakes/github.ts';
import { startGitLab } from '../fakes/gitlab.ts';
import { startJira } from '../fakes/jira.ts';
import { startOpenAi } from '../fakes/openai.ts';
import { startVertex } from '../fakes/vertex.ts';
import { counter } from '../support/counter-app.ts';
import { eventually, makeProject } from '../support/project.ts';
import { usualResults } from '../support/scripted-agent.ts';
import { makeTeam } from '../support/team.ts';

const put = (path: string, text: string) => `cat > ${path} <<'END'\n${text.trimEnd()}\nEND\n`;
const answer = ({ output }, result: object, first = '') => [
  bash(first + put(`${output}/result.json`, JSON.stringify(result))),
];

/** A model that fixes the counter with nothing but the shell, which both CLIs have. */
const fixing = {
  ...Object.fromEntries(Object.entries(usualResults).map(([phase, result]) => [phase, (run) => answer(run, result)])),
  reproduce: (run) => answer(run, usualResults.reproduce, put(`${run.output}/repro.spec.ts`, counter.spec)),
  fix: (run) => answer(run, usualResults.fix, put('app.js', counter.fixed['app.js'])),
};

async function started<Fake>(starting: Promise<Fake>) {
  const fake = await starting;
  onTestFinished(() => fake.close());
  return fake;
}

const costOf = (...models) => expect.closeTo(models.flatMap(({ requests }) => requests).length * turnUsd, 6);
const isDistinct = (texts: string[]) => new Set(texts).size === texts.length;

test('Claude Code with a model for each phase, a folder and local branches: real tool calls, and no key in sight', async () => {
  const anthropic = await started(
    startAnthropic({
      ...fixing,
      triage: (run) => [bash('env; cat /proc/*/environ | tr "\\0" "\\n"'), writeResult(run, usualResults.triage)],
      fix: (run) => [
        read('app.js'),
        tool('Edit', { file_path: 'app.js', old_string: '+ 2', new_string: '+ 1' }),
        bash(`run-spec ${run.input}/reproduce/repro.spec.ts`),
        writeResult(run, usualResults.fix),
      ],
    }),
  );
  const openAi = await started(
    startOpenAi({ reproduce: (run) => [...fixing.reproduce(run), bash(`run-spec ${run.output}/repro.spec.ts`)] }),
  );
  const agentFor = { triage: { kind: 'claude', model: 'claude-sonnet-5' }, reproduce: { kind: 'codex' } };
  const project = await makeProject({
    config: { agent: { kind: 'claude' }, agentFor },
    env: { ...anthropic.env, ...openAi.env },
  });

  const { ticket, stderr } = await project.fix();

  expect(ticket, stderr).toMatchObject({ outcome: 'published', costUsd: costOf(anthropic, openAi) });
  expect(new Set(anthropic.requests.map(({ model }) => model))).toEqual(
    new Set(['claude-sonnet-5', 'claude-sonnet-5-5']),
  );
  expect(project.git('show', 'issue-fixer/twos:app.js')).toBe(counter.fixed['app.js'].trimEnd());
  const printed = (phase: string) =>
    [...anthropic.sessions, ...openAi.sessions].find((session) => session.phase === phase).toolResults.join('\n');
  expect(printed('reproduce')).toContain('Received: "2"');
  expect(printed('fix')).toMatch(/pass/i);
  expect(printed('triage')).toContain('ISSUE_FIXER_PHASE=triage');
  const events = (await project.run('events')).stdout;
  expect(events).toContain('gpt-6-sol');
  expect(printed('triage') + events).not.toContain('made-up-for-tests');
});

test("Codex, GitHub Issues and a token: a stranger's issue is labelled, asked about, answered and fixed", async () => {
  const asking = { verdict: 'NEEDS_INFO', reason: 'It names no button.', question: 'Which button?' };
  const model = await started(
    startOpenAi({ ...fixing, triage: (run) => answer(run, run.run === 1 ? asking : usualResults.triage) }),
  );
  const env = { ...model.env };
  const project = await makeProject({ env });
  const permissions = { contents: 'write', pull_requests: 'write', issues: 'write' };
  const github = await started(
    startGitHub(project.folder, { token: true, isPrivate: false, users: ['ann', 'pat'], permissions }),
  );
  Object.assign(env, github.env);
  const { repository, apiUrl } = github.options;
  const [tracker, forge] = [{ repository, apiUrl }, github.options].map((options) => ({ kind: 'github', ...options }));
  project.configure({ agent: { kind: 'codex' }, tracker, forge, pollSeconds: 1 });
  const lost = github.faults.loseEveryReply();
  const [ann, sam] = ['ann', 'sam'].map(github.issues.person);
  const issue = sam.open({ title: 'Add counts in twos', body: 'It shows 2.' });

  await project.serve();
  await eventually(async () => (await project.json('status')).refused.length > 0);
  ann.label(issue);
  await eventually(() => issue.labels.join() === 'ai-fix,issue-fixer-waiting');
  sam.reply(issue, 'STRANGER');
  ann.reply(issue, 'The one called Add.');
  await eventually(() => github.pullRequests.length > 0);
  await eventually(() => issue.labels.join() === 'ai-fix,issue-fixer-published');

  expect(github.pullRequests.map(({ body }) => body)).toEqual([
    expect.stringContaining(`\nCloses acme/web#${issue.number}\n`),
  ]);
  expect(github.branches()).toEqual([`issue-fixer/web-${issue.number}`, 'main']);
  expect(issue.comments.filter(({ viewerDidAuthor }) => viewerDidAuthor).map(({ body }) => body)).toEqual([
    expect.stringContaining('Which button?'),
    expect.stringContaining(github.pullRequests[0].url),
  ]);
  expect(model.sessions[1].prompt).toContain('The one called Add.');
  expect(JSON.stringify(model.requests)).not.toContain('STRANGER');
  expect(await project.ticket(`web-${issue.number}`)).toMatchObject({ attempts: 1, costUsd: costOf(model) });
  expect(lost()).toEqual(expect.arrayContaining(['addLabelsToLabelable', 'addComment', 'push', 'createPullRequest']));
});

test("a company's gateway, Jira Cloud and a git remote: a refused push costs no proof, and the merge is counted", async () => {
  const [model, jira] = [await started(startGateway(fixing)), await started(startJira('cloud'))];
  const config = {
    agent: { kind: 'claude', model: 'team-large', answersAs: 'claude-sonnet-5-5' },
    tracker: { kind: 'jira', ...jira.options },
    forge: { kind: 'git', push: 'origin' },
  };
  const project = await makeProject({ config, env: { ...model.env, ...jira.env } });
  const host = await started(startGitHub(project.folder, { token: true }));
  const login = `//x-access-token:${host.env.ISSUE_FIXER_GITHUB_TOKEN}@`;
  project.git('remote', 'add', 'origin', `${host.options.gitUrl.replace('//', login)}/acme/web.git`);
  const hook = (script) =>
    writeFileSync(join(host.settings.store.gitDir, 'hooks/pre-receive'), `#!/bin/sh\n${script}`, { mode: 0o755 });
  hook('if [ -e tried ]; then echo "Commits must be signed."; else touch tried; echo "It timed out."; fi; exit 1');
  jira.loseEveryReply();
  const bug = await jira.person().create({ summary: 'Add counts in twos', description: 'Click Add once.' });

  expect((await project.fix(bug.key)).ticket).toMatchObject({
    outcome: 'waiting',
    reason: expect.stringMatching(/proven and kept.*must be signed/s),
    costUsd: costOf(model),
  });
  const paidFor = model.requests.length;
  // Someone takes the branch's name meanwhile.
  hook('');
  host.git('branch', 'issue-fixer/WEB-1', 'main');
  const lost = host.faults.loseEveryReply();
  await project.run('retry', bug.key);
  await project.run('serve', '--until-idle');

  const branch = 'issue-fixer/WEB-1-2';
  expect(await project.ticket(bug.key)).toMatchObject({ outcome: 'published', branch, pullRequest: null });
  expect([model.requests.length, lost()]).toEqual([paidFor, ['push']]);
  expect(host.git('diff', '--name-only', 'main', branch)).toBe('app.js');
  expect([host.branches(), project.branches()]).toEqual([['issue-fixer/WEB-1', branch, 'main'], ['main']]);
  const files = bug.attachments.map(({ filename }) => filename);
  expect(files.join()).toMatch(/description.*\.md.*after.*\.png/);
  expect([isDistinct(files), bug.comments.length]).toEqual([true, 2]);

  host.git('update-ref', 'refs/heads/main', branch);
  host.git('branch', '--delete', branch);
  await project.run('serve', '--until-idle');
  expect((await project.json('kpi')).figures.mergeRateAll).toMatchObject({ count: 1, of: 1 });
});

test('Bedrock and GitLab: one merge request, which is reworked on request', async () => {
  const model = await started(startBedrock(fixing));
  const env = { ...model.env, ...closedClouds, ...awsKeys };
  const project = await makeProject({ env, script: { fix: { edits: { 'CHANGES.md': 'Counts in ones.\n' } } } });
  const gitlab = await started(startGitLab(project.folder));
  Object.assign(env, gitlab.env);
  const forge = { kind: 'gitlab', ...gitlab.options };
  project.configure({ agent: { kind: 'claude', model: 'global.anthropic.claude-sonnet-5-5' }, forge });
  const lost = gitlab.faults.loseEveryReply();

  const { ticket, stderr } = await project.fix();
  const [request] = gitlab.pullRequests;
  expect(ticket, stderr).toMatchObject({ outcome: 'published', pullRequest: request?.url, costUsd: costOf(model) });
  // The scripted agent is cheaper to start.
  project.configure({ forge });
  gitlab.person.review(request, 'Please note it in the changelog.');
  await project.run('serve', '--until-idle');

  const { store } = gitlab.settings;
  expect(gitlab.pullRequests).toHaveLength(1);
  expect(request.body).toContain('CHANGES.md');
  expect(request.comments.filter(({ author }) => author === 'pat')).toHaveLength(1);
  expect(store.branches()).toEqual([request.branch, 'main']);
  expect(store.lines('log', '--format=%ae', `main..${request.branch}`)).toEqual(
    Array(2).fill('pat@noreply.gitlab.test'),
  );
  expect(new Set(lost())).toEqual(new Set(['push', 'createPullRequest', 'updatePullRequest', 'addComment']));
});

test('Vertex, Jira Data Center and GitHub Enterprise: CI that fails twice gets a round, which cannot be proven', async () => {
  const model = await started(startVertex(fixing));
  const team = await makeTeam({
    edition: 'data-center',
    env: { ...model.env, ...closedClouds },
    script: { fix: { edits: counter.stillWrong } },
  });
  const { jira, github } = team;
  team.configure({ agent: { kind: 'claude' } });
  jira.loseEveryReply();
  github.faults.loseEveryReply();
  const bug = await team.fileBug();

  expect(await team.fix(bug.key)).toMatchObject({ code: 0, ticket: { outcome: 'published', costUsd: costOf(model) } });
  expect(github.pullRequests).toMatchObject([{ labels: ['bug'], reviewers: ['ann'] }]);
  expect([bug.status, bug.comments.length, bug.remoteLinks.length]).toEqual(['In Review', 1, 1]);
  expect(isDistinct(bug.attachments.map(({ filename }) => filename))).toBe(true);
  const [pullRequest] = github.pullRequests;
  const head = github.git('rev-parse', pullRequest.headRefName);

  team.configure({});
  github.person.runCheck(pullRequest);
  await team.run('serve', '--until-idle');
  expect(team.agent.runs).toEqual([]);
  github.person.runCheck(pullRequest);
  await team.run('serve', '--until-idle');
  await team.run('serve', '--until-idle');

  expect(team.agent.phases().filter((phase) => phase === 'fix')).toHaveLength(1);
  expect(github.git('rev-parse', pullRequest.headRefName)).toBe(head);
  expect(pullRequest.comments.map(({ body }) => body)).toEqual([
    expect.stringContaining('left the pull request as it was'),
  ]);
  const { outcome, evidence, evidenceFiles } = await team.json('show', bug.key);
  expect([outcome, evidenceFiles]).toEqual(['published', expect.arrayContaining(['description.md', 'after.png'])]);
  expect(readFileSync(join(evidence, 'fix.patch'), 'utf8')).toContain('+ 1;');
});
