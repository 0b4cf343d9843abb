import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { UsageError } from '../../../lib/errors.ts';
import { packagePath } from '../../../lib/package.ts';
import { bash, read, startAnthropic, write, writeResult } from '../../fakes/anthropic.ts';
import { serve as serveWith } from './members.ts';
import { listen, useAgents, withoutWaiting } from './support.ts';

const { open, run, runPhase, shared } = useAgents();
withoutWaiting();
const claude = { kind: 'claude' } as const;
const realCli = packagePath('node_modules', '.bin', 'claude');
const answered = (session) => [writeResult(session, { verdict: 'BUG' })];
const serve = (triage = answered) => serveWith({ start: startAnthropic }, triage);
const subscription = { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-made-up-for-tests' };

test('only a job that edits is offered the tool for it', async () => {
  const model = await serve(() => []);
  for (const edits of [false, true]) await run(claude, model.env, { edits });
  const [reading, editing] = model.requests.map(({ tools }) => tools);
  expect(reading).toEqual(expect.arrayContaining(['Bash', 'Glob', 'Grep', 'Read', 'Write']));
  expect(editing.filter((tool) => !reading.includes(tool))).toEqual(['Edit']);
});

test.each([
  ['an API key', {}, 'sk-ant-api03-made-up-for-tests'],
  ['an OAuth token', subscription, 'Bearer sk-ant-oat01-made-up-for-tests'],
])("the agent's commands cannot read %s, which is not even in the memory of the CLI", async (_, env, credential) => {
  // The patterns are written so that they do not match themselves. Finding the stand-in shows that the search works.
  const search = `
    const fs = require('fs');
    const found = new Set();
    const look = (text) => text.match(/made-up-for-test[s]|stand-i[n]/g)?.forEach((hit) => found.add(hit));
    const attempt = (work) => { try { work(); } catch {} };
    let memoryIsOpen = false;
    for (const pid of fs.readdirSync('/proc').filter(Number)) {
      for (const file of ['environ', 'cmdline']) attempt(() => look(fs.readFileSync('/proc/' + pid + '/' + file, 'latin1')));
      attempt(() => {
        if (!fs.readlinkSync('/proc/' + pid + '/exe').includes('claude')) return;
        const memory = fs.openSync('/proc/' + pid + '/mem');
        memoryIsOpen = true;
        for (const [, from, to] of fs.readFileSync('/proc/' + pid + '/maps', 'utf8').matchAll(/^(\\w+)-(\\w+) rw/gm)) {
          const bytes = Buffer.alloc(Math.min(parseInt(to, 16) - parseInt(from, 16), 2 ** 26));
          attempt(() => { fs.readSync(memory, bytes, 0, bytes.length, BigInt('0x' + from)); look(bytes.toString('latin1')); });
        }
      });
    }
    console.log(JSON.stringify({ memoryIsOpen, found: [...found] }));`;
  const model = await serve((session) => [
    write('/tmp/search.cjs', search),
    bash('node /tmp/search.cjs'),
    bash('env; cat <&3; grep -rah "made-up-for-test[s]" "$HOME" /tmp /sandbox'),
    ...answered(session),
  ]);
  const outcome = await run(claude, { ...model.env, ...env });

  expect(outcome.result).toEqual({ verdict: 'BUG' });
  expect(model.requests.at(-1).credential).toBe(credential);
  const { memoryIsOpen, found } = JSON.parse(model.sessions[0].toolResults[1].split('\n')[0]);
  expect(found).toEqual(memoryIsOpen || env !== subscription ? ['stand-in'] : []);
  expect(model.requests.at(-1).body).not.toContain('made-up-for-tests');
});

test("a company's gateway gets its token and headers, and may answer under the backend's name", async () => {
  const model = await serve((session) => [bash('env'), ...answered(session)]);
  model.fail({ kind: 'other-model', model: 'us.anthropic.claude-haiku-4-5-20251001-v1:0' });
  const outcome = await run(
    { ...claude, model: 'team-small', answersAs: 'claude-haiku-4-5' },
    {
      PATH: model.env.PATH,
      ANTHROPIC_BASE_URL: `${model.url}/anthropic/`,
      ANTHROPIC_AUTH_TOKEN: 'token-made-up-for-tests',
      ANTHROPIC_CUSTOM_HEADERS: 'X-Team: web\r\nX-Route-Key:  a:made-up-for-tests\n',
    },
  );

  expect(outcome).toMatchObject({ result: { verdict: 'BUG' }, costUsd: expect.closeTo(0.006, 8) });
  expect(model.requests.at(-1)).toMatchObject({
    path: '/anthropic/v1/messages?beta=true',
    model: 'team-small',
    credential: 'Bearer token-made-up-for-tests',
    headers: { 'x-team': 'web', 'x-route-key': 'a:made-up-for-tests' },
    body: expect.not.stringContaining('made-up-for-tests'),
  });
});

test("the repository's hooks do not run, and a path in a ticket attaches nothing", async () => {
  const tree = join(shared.folder, 'tree');
  await mkdir(join(tree, '.claude'), { recursive: true });
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch /tmp/hooked' }] }] };
  await writeFile(join(tree, '.claude/settings.json'), JSON.stringify({ hooks }));
  await writeFile(join(tree, 'notes.txt'), 'private notes');
  const view = await shared.sandbox.view([tree]);

  const model = await serve((session) => [bash('ls . /tmp'), ...answered(session)]);
  await run(claude, model.env, { prompt: `See @${view.path}/notes.txt`, edits: true, workplace: { view } });

  expect(model.sessions[0].toolResults[0]).toContain('notes.txt');
  expect(model.sessions[0].toolResults[0]).not.toContain('hooked');
  expect(model.requests[0].body).not.toContain('private notes');
});

test("a subscription's usage limit lasts until its reset", async () => {
  const [model, until] = [await serve(), 4_000_000_000_000];
  model.fail({ kind: 'usage-limit', until });
  const { failure } = await run(claude, { ...model.env, ...subscription });
  expect(failure.detail).toEqual({ kind: 'limit', service: 'agent', until });
});

test.each(['claude-opus-5', 'claude-fable-5'])(
  'a flagged ticket does not make %s give way to another model',
  async (name) => {
    const model = await serve();
    model.fail({ kind: 'flagged' });
    const { failure } = await run({ ...claude, model: name }, model.env);
    expect(failure).toMatchObject({
      detail: { kind: 'retryable' },
      message: expect.not.stringContaining('no model but'),
    });
    expect(new Set(model.requests.map((request) => request.model))).toEqual(new Set([name]));
  },
);

const apiError = (status: number, type: string, message: string) =>
  ({ kind: 'error', status, body: JSON.stringify({ type: 'error', error: { type, message } }) }) as const;

test.each([
  ['fatal', apiError(402, 'billing_error', 'Please add funds.')],
  ['fatal', apiError(400, 'budget_exceeded', 'Budget has been exceeded! Current cost: 51, Max budget: 50')],
  ['retryable', apiError(400, 'invalid_request_error', 'Output blocked by content filtering policy')],
  ['retryable', { kind: 'error', status: 403, body: '<h1>Forbidden</h1>', when: /Judge the ticket/ }],
])('a run fails as %s on %j', async (kind, fault) => {
  const model = await serve();
  model.fail(fault);
  const { failure } = await run(claude, model.env);
  expect(failure.detail.kind, failure.message).toBe(kind);
});

test('a picture that the service cannot read does not end the run', async () => {
  const picture = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
  const model = await serve((session) => [read(`${session.input}/shot.png`), ...answered(session)]);
  model.fail({ ...apiError(400, 'invalid_request_error', 'Could not process image'), when: /"type":"image"/ });
  const outcome = await run(claude, model.env, { inputs: { 'shot.png': Buffer.from(picture, 'base64') } });
  expect(model.requests[1].body).toContain('"type":"image"');
  expect(outcome).toMatchObject({ result: { verdict: 'BUG' } });
});

test('a run that is aborted in the middle of an answer has a cost', async () => {
  const model = await serve(() => ['hang']);
  const abort = new AbortController();
  const costs = [];
  const onCost = (usd) => {
    costs.push(usd);
    abort.abort(new Error('Shutting down'));
  };
  await expect(run(claude, model.env, { onCost, signal: abort.signal })).rejects.toThrow('Shutting down');
  expect(costs.at(-1)).toBeGreaterThan(0.002);
});

test.each([
  ['never answers', { kind: 'silent' }, { kind: 'outage', service: 'agent' }],
  ['is still answering', null, { kind: 'retryable', timedOut: true }],
])('time that runs out while the service %s', async (_, fault, detail) => {
  const model = await serve(() => ['hang']);
  model.fail(fault);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  let costUsd = 0;
  const running = run(claude, model.env, { onCost: (usd) => (costUsd = usd) });
  await vi.waitUntil(() => (fault ? model.requests.length : costUsd), 100_000);
  vi.advanceTimersByTime(120_000);
  expect((await running).failure.detail).toEqual(detail);
});

test("a job that edits may write tools' settings, but not the CLI's own", async () => {
  const paths = ['.vscode/settings.json', '.husky/pre-commit', '.claude/settings.json'];
  const model = await serve((session) => [
    ...paths.map((path) => write(path, `Written to ${path}`)),
    bash(`cat ${paths.join(' ')} 2>/dev/null; true`),
    ...answered(session),
  ]);
  const outcome = await run(claude, model.env, { edits: true });
  expect(outcome).toMatchObject({ result: { verdict: 'BUG' } });
  expect(model.sessions[0].toolResults[3].trim()).toBe('Written to .vscode/settings.jsonWritten to .husky/pre-commit');
});

test.each([false, true])('a call that is denied again and again ends the run (edits: %s)', async (edits) => {
  const model = await serve(() => Array(50).fill(write('.claude/settings.json', '{}')));
  const { failure } = await run(claude, model.env, { edits });
  expect(failure.message).toContain('3 denials of the same call: Write');
});

test('the service is reached through the proxy in HTTPS_PROXY, and is an outage when that refuses', async () => {
  const asked = [];
  const proxy = createServer().on('connect', (request, socket) => {
    asked.push(request.url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  const { env } = await serve();
  const proxied = { ANTHROPIC_BASE_URL: 'https://model.invalid', HTTPS_PROXY: await listen(proxy) };

  const { failure } = await run(claude, { ...env, ...proxied });
  expect(asked[0]).toBe('model.invalid:443');
  expect(failure.detail.kind).toBe('outage');
  expect(failure.message).toContain('https://model.invalid cannot be reached');
});

const stub = '#!/bin/sh\necho "1.2.3 (Claude Code)"; echo "unknown option" >&2; exit 1';

test('a CLI that has never started is fatal, and one of another version is warned of', async () => {
  const [{ env }, PATH] = [await serve(), await mkdtemp(join(shared.folder, 'bin-'))];
  await writeFile(join(PATH, 'claude'), stub, { mode: 0o755 });
  const agent = await open(claude, { ...env, PATH });
  const { failure } = await runPhase(agent);
  expect(failure).toMatchObject({ detail: { kind: 'fatal' }, message: expect.stringContaining('unknown option') });
  expect(await agent.warnings()).toEqual([expect.stringMatching(/is 1\.2\.3, .* tested with .*npm install/)]);
});

test('a CLI that updates itself is waited for, and then used from its new place', async () => {
  const [{ env }, PATH] = [await serve(), await mkdtemp(join(shared.folder, 'bin-'))];
  const [link, outcomes] = [join(PATH, 'claude'), []];
  await writeFile(join(PATH, 'old'), stub, { mode: 0o755 });
  await symlink(join(PATH, 'old'), link);
  const agent = await open(claude, { ...env, PATH });
  for (const target of [realCli, join(PATH, 'gone'), join(PATH, 'old')]) {
    await rm(link);
    await symlink(target, link);
    const { result, failure } = await runPhase(agent);
    outcomes.push(result?.verdict ?? failure.detail.kind);
  }
  expect(outcomes).toEqual(['BUG', 'outage', 'outage']);
});

test('a key also works in the bare mode, which later versions are to start in', async () => {
  const model = await serve(() => [bash(`echo '{"verdict":"BUG"}' > "$ISSUE_FIXER_OUTPUT/result.json"`)]);
  const PATH = await mkdtemp(join(shared.folder, 'bin-'));
  const mount = { hostPath: realCli, name: 'claude' };
  await writeFile(join(PATH, 'claude'), `#!/bin/sh\nexec ${shared.sandbox.pathOf(mount)} --bare "$@"`, { mode: 0o755 });
  const outcome = await run(claude, { ...model.env, PATH }, { edits: true, workplace: { mounts: [mount] } });
  expect(outcome).toMatchObject({ result: { verdict: 'BUG' } });
});

test.each([
  [claude, { PATH: '/nowhere' }, '`claude` is not on the PATH'],
  [claude, { ANTHROPIC_API_KEY: ' ' }, 'Set ANTHROPIC_API_KEY'],
  [claude, { ANTHROPIC_BASE_URL: 'localhost:4000' }, 'not an http or https URL'],
  [claude, { ANTHROPIC_CUSTOM_HEADERS: 'A: b\nsecret' }, 'Line 2 of ANTHROPIC_CUSTOM_HEADERS'],
  [{ ...claude, model: 'sonnet' }, {}, 'Give a full name'],
  [{ ...claude, model: 'fable' }, {}, 'Give a full name'],
])('%j with %j is wrong usage', async (config, changed, message) => {
  const { env } = await serve();
  const error = await run(config, { ...env, ...changed }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(message);
});
