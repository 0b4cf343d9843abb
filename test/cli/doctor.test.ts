import { expect, onTestFinished, test } from 'vitest';
import { startAnthropic } from '../fakes/anthropic.ts';
import { startGitHub } from '../fakes/github.ts';
import { startJira } from '../fakes/jira.ts';
import { startSlack } from '../fakes/slack.ts';
import { counter } from '../support/counter-app.ts';
import { eventually, makeProject, type TestProject } from '../support/project.ts';
import { never } from '../support/scripted-agent.ts';

async function examine(project: TestProject, env = {}) {
  const { code, stdout, stderr } = await project.start(['doctor', '--json'], { env }).done;
  if (!stdout) throw new Error(stderr);
  const { ok, checks } = JSON.parse(stdout);
  const having = (wanted: string) =>
    Object.fromEntries(checks.filter(({ status }) => status === wanted).map(({ name, detail }) => [name, detail]));
  const [passed, failed, skipped] = ['passed', 'failed', 'skipped'].map(having);
  return { code, ok, passed, failed, skipped, printed: stdout + stderr };
}

const signIn = { script: 'sign-in.ts', env: ['QA_PASSWORD'] };
const signInScript = `export default async ({ page, env }) => {
  await page.goto('/');
  if (!env.QA_PASSWORD.endsWith('right')) throw new Error('Refused ' + env.QA_PASSWORD);
};`;

/** A project that uses every outside service. */
async function connected() {
  const project = await makeProject({ files: { 'sign-in.ts': signInScript } });
  const services = [startJira('cloud'), startGitHub(project.folder), startSlack(), startAnthropic({ '': () => [] })];
  const [jira, github, slack, anthropic] = await Promise.all(services);
  for (const service of [jira, github, slack, anthropic]) onTestFinished(() => service.close());
  await jira.person().create({ summary: 'Cart total', description: 'It is wrong.' });
  const config = {
    apps: [{ name: 'counter', serve: counter.serve, signIn }],
    setup: 'mkdir deps',
    checks: ['test -d deps'],
    agent: { kind: 'claude' },
    agentFor: { triage: { kind: 'claude', model: 'claude-haiku-4-5' }, fix: { kind: 'claude' } },
    tracker: { kind: 'jira', ...jira.options },
    forge: { kind: 'github', ...github.options },
  };
  const env = {
    ...jira.env,
    ...github.env,
    ...anthropic.env,
    SLACK_WEBHOOK_URL: slack.url,
    QA_PASSWORD: 'made-up-right',
  };
  return { project, jira, github, slack, anthropic, config, env };
}

test('every part is tried for real, with one request to the model and no write to any service', async () => {
  const { project, jira, github, slack, anthropic, config, env } = await connected();
  project.configure(config);
  github.settings.rules = [{ type: 'update', ruleset_id: 1 }];
  const writes = [...jira.writes];

  const { code, ok, passed, failed, printed } = await examine(project, env);

  expect({ code, ok, failed }).toEqual({ code: 0, ok: true, failed: {} });
  expect(Object.keys(passed)).toEqual([
    ...['configuration', 'programs', 'disk', 'nats', 'browser', 'ffmpeg', 'sandbox', 'jira', 'github', 'slack'],
    ...['base', 'setup', 'app counter', 'sign-in counter', 'check test -d deps', 'agent', 'agent for triage'],
  ]);
  expect(printed).toContain('stops further pushes to issue-fixer/WEB-1');
  expect(passed.jira).toContain('has 1 ticket for us');
  expect(passed.agent).toBe('claude-sonnet-5-5 answered, for $0.0040.');
  expect(anthropic.requests.map(({ model }) => model)).toEqual(['claude-sonnet-5-5', 'claude-haiku-4-5']);
  expect(jira.writes).toEqual(writes);
  expect(slack.messages).toEqual([]);
  expect(github.requests.filter((name) => !['token', 'query', 'fetch', 'rest'].includes(name))).toEqual([]);
  expect(await project.events()).toEqual([]);
});

test('the first `fix` after it installs nothing, and a missing ticket folder is only a warning', async () => {
  const project = await makeProject({
    config: { setup: 'date +%s%3N > installed-at', tracker: { kind: 'folder', path: 'tikets' } },
    script: { reproduce: { shell: 'cat installed-at', result: { verdict: 'WORKS_AS_EXPECTED' } } },
  });

  const { code, stdout } = await project.run('doctor');
  const afterDoctor = Date.now();
  await project.fix();

  expect(code).toBe(0);
  expect(stdout).toMatch(/^warn {2}tickets .*tikets.*tracker\.path/m);
  const { printed } = project.agent.runs.find(({ phase }) => phase === 'reproduce');
  expect(Number(/\d{13}/.exec(printed)[0])).toBeLessThan(afterDoctor);
});

test('each wrong service is named with its remedy, and no credential is printed', async () => {
  const { project, github, slack, anthropic, config, env } = await connected();
  project.configure({ ...config, tracker: { ...config.tracker, marks: { working: { status: 'Doing' } } } });
  github.settings.permissions.pull_requests = 'read';
  anthropic.fail({ kind: 'other-model', model: 'claude-haiku-4-5' });

  const { code, failed, skipped, printed } = await examine(project, { ...env, SLACK_WEBHOOK_URL: `${slack.url}x` });

  expect(code).toBe(1);
  expect(failed).toEqual({
    jira: expect.stringMatching(/no status "Doing"\. Choose from/),
    github: expect.stringMatching(/Pull requests \(write\)\. Grant/),
    slack: expect.stringMatching(/404 no_service\. Set SLACK_WEBHOOK_URL/),
    agent: expect.stringContaining('claude-haiku-4-5'),
  });
  expect(Object.keys(skipped)).toEqual(['base', 'setup', 'app counter', 'sign-in counter', 'checks']);
  for (const secret of [env.JIRA_API_TOKEN, env.ANTHROPIC_API_KEY, slack.url]) expect(printed).not.toContain(secret);
});

test("each of a repository's own faults shows its output, and hides none of the others", async () => {
  const elsewhere = `node -e "require('http').createServer().listen(5173, () => console.log('http://localhost:5173/'))"`;
  const project = await makeProject({
    files: { 'sign-in.ts': signInScript },
    config: {
      apps: [
        { name: 'crashing', serve: 'echo No such module; exit 3' },
        { name: 'elsewhere', serve: elsewhere },
        { name: 'refusing', serve: counter.serve, signIn },
        { name: 'unset', serve: counter.serve, signIn: { ...signIn, env: ['OTHER_PASSWORD'] } },
        { name: 'scriptless', serve: `rm app.js; ${counter.serve}` },
        { name: 'nested', serve: `mkdir app; mv index.html app.js app; ${counter.serve}` },
        { name: 'lost', serve: counter.serve, base: 'develop' },
      ],
      checks: ['echo Two errors; false', { run: 'true', junit: 'junit.xml' }, 'test -f app.js'],
      format: 'no-such-formatter',
      agent: { kind: 'command', command: ['node', 'missing.mjs'] },
    },
    env: { QA_PASSWORD: 'made-up-wrong' },
  });

  const { code, passed, failed, printed } = await examine(project);

  expect(code).toBe(1);
  expect(failed).toEqual({
    configuration: expect.stringContaining('OTHER_PASSWORD, which is not set'),
    'app crashing': expect.stringMatching(/status 3[\s\S]*No such module\nCorrect its `serve`/),
    'app elsewhere': expect.stringContaining('listens on 5173, and not on $PORT'),
    'app scriptless': expect.stringContaining('lacks a script: GET /app.js: 404'),
    'sign-in refusing': expect.stringMatching(/Refused[\s\S]*Correct signIn\.script/),
    'sign-in unset': expect.stringContaining('OTHER_PASSWORD'),
    'check echo Two errors; false': expect.stringMatching(/Two errors\nIt fails on main/),
    'check true': expect.stringContaining('no test in junit.xml'),
    format: expect.stringContaining('status 127'),
    base: 'There is no branch "develop". Set `base` to one of: main.',
    agent: expect.stringMatching(/missing\.mjs[\s\S]*Check agent\.command/),
  });
  expect(Object.keys(passed)).toEqual(expect.arrayContaining(['app refusing', 'app unset', 'check test -f app.js']));
  expect(printed).toMatch(/^warn {2}page nested .*status 404\.\n.*`links: /m);
  expect(printed).not.toContain('made-up-wrong');
});

test('a failing setup and a missing browser are failures, and what needs them is skipped', async () => {
  const project = await makeProject({ config: { setup: 'echo No registry; false', browser: '/no/chromium' } });

  const { code, stdout } = await project.run('doctor');

  expect(code).toBe(1);
  expect(stdout).toMatch(/^FAIL {2}setup .*\n +No registry\n +Correct `setup`.*\nskip {2}app counter/m);
  expect(stdout).toMatch(/^ok {4}agent.*\n\nFailed: browser, setup\.\n$/m);
});

test('it works beside a service that is in the middle of a phase, and leaves that alone', async () => {
  const project = await makeProject({ config: { slots: 1 }, script: { reproduce: never } });
  const service = await project.serve();
  await eventually(() => project.agent.phases().includes('reproduce'));
  const events = await project.events();

  expect(await examine(project)).toMatchObject({ code: 0, passed: { 'app counter': expect.any(String) } });

  expect(project.agent.phases('doctor')).toEqual(['triage']);
  expect(await project.events()).toEqual(events);
  expect(service.child.exitCode).toBe(null);
});
