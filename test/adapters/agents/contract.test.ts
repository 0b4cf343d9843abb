import { mkdir, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { agentKinds } from '../../../adapters/agents/kinds.ts';
import { bash, PATH, say, turnUsd } from '../../fakes/model.ts';
import { members, serve } from './members.ts';
import { useAgents, withoutWaiting } from './support.ts';

const { open, run, runPhase, shared } = useAgents();
withoutWaiting();
const writeResult = `echo '{"verdict":"BUG"}' > "$ISSUE_FIXER_OUTPUT/result.json"`;
const answered = () => [bash(writeResult)];

/** For each agent, a way to have it run one shell command and then finish. */
const runners = {
  ...Object.fromEntries(
    Object.entries(members).map(([name, member]) => [
      name,
      async (command, env, request) => {
        const model = await serve(member, () => [bash(command)]);
        return run(member.settings, { ...model.env, ...env }, request);
      },
    ]),
  ),
  'any program': (command, env, request) =>
    run({ kind: 'command', command: ['sh', '-c', `${command}; echo PHASE_COMPLETE`] }, { PATH, ...env }, request),
};

test('every kind of agent is held to this contract', () => {
  const covered = new Set(['command', ...Object.values(members).map(({ settings }) => settings.kind)]);
  expect(covered).toEqual(new Set(agentKinds.map(({ settings }) => settings.shape.kind.value)));
});

describe.each(Object.entries(runners))('%s', (_, runCommand) => {
  test('has its inputs, its checkout and the lent commands, and nothing else of ours', async () => {
    const folder = await mkdtemp(join(shared.folder, 'job-'));
    const [tree, bin, kept] = ['tree', 'bin', 'kept'].map((name) => join(folder, name));
    await Promise.all([mkdir(tree), mkdir(bin)]);
    await writeFile(join(tree, 'cart.js'), 'old\n');
    await writeFile(join(bin, 'run-spec'), '#!/bin/sh\necho lent', { mode: 0o755 });
    const [view, mount] = [await shared.sandbox.view([tree]), { hostPath: bin, name: 'bin' }];

    const look = 'run-spec; cat "$ISSUE_FIXER_INPUT/collect/ticket.md"; echo; env';
    const { result, files } = await runCommand(
      `(${look}) > "$ISSUE_FIXER_OUTPUT/seen"; echo new >> cart.js; ${writeResult}`,
      { JIRA_API_TOKEN: 'jira-made-up-for-tests' },
      { edits: true, workplace: { view }, commands: { mounts: [mount], binFolder: shared.sandbox.pathOf(mount) } },
    );
    await view.keep(kept);

    expect(result).toEqual({ verdict: 'BUG' });
    expect(String(files.seen)).toMatch(/^lent\nThe total is wrong\.\n.*ISSUE_FIXER_PHASE=triage/s);
    expect(String(files.seen)).not.toContain('made-up-for-tests');
    expect(await readFile(join(kept, 'cart.js'), 'utf8')).toBe('old\nnew\n');
  });

  test('may try again when it writes no result', async () => {
    const { failure } = await runCommand('true');
    expect(failure).toMatchObject({ detail: { kind: 'retryable' }, message: expect.stringContaining('result.json') });
  });
});

describe.each(Object.entries(members))('%s, with its model', (_, member) => {
  const { settings, call } = member;

  test('gets the prompt to the pinned model, and reports the cost as it grows', async () => {
    const model = await serve(member, answered);
    const [agent, costs] = [await open(settings, model.env), []];
    const outcome = await runPhase(agent, { onCost: (usd) => costs.push(usd) });

    expect(outcome).toMatchObject({ result: { verdict: 'BUG' }, costUsd: expect.closeTo(2 * turnUsd, 8) });
    expect(costs).toContainEqual(expect.closeTo(turnUsd, 8));
    expect(model.sessions[0].prompt).toContain(outcome.prompt.trim());
    expect(model.requests.map((request) => request.model)).toEqual([agent.model, agent.model]);
    expect(model.requests[0].credential).toContain('made-up-for-tests');
    expect(await agent.warnings()).toEqual([]);

    const turns = outcome.transcript
      .split('\n')
      .flatMap((line) => agentKinds.flatMap((kind) => kind.turnsIn?.(line) ?? []));
    expect(turns).toContainEqual(
      expect.objectContaining({ kind: 'call', text: expect.stringContaining('result.json') }),
    );
    expect(turns).toContainEqual({ who: 'Model', kind: 'said', text: 'Done.\nPHASE_COMPLETE' });
  });

  test("counts a command's own calls with the stand-in, and stops when they have spent the budget", async () => {
    const script = `const init = { method: 'POST', headers: { authorization: 'Bearer ' + process.argv[2] }, body: ${JSON.stringify(JSON.stringify(call.body))} };
      for (let n = 0; n < 20; n++) fetch(process.argv[3], init).then((answer) => answer.text());`;
    const model = await serve(member, () => [
      bash(`node - "$ISSUE_FIXER_STAND_IN" "${call.url}" <<'END'\n${script}\nEND`),
    ]);
    const outcome = await run(settings, model.env, { budgetUsd: 4.5 * turnUsd });

    expect(outcome).toMatchObject({ overBudget: true, costUsd: expect.closeTo(5 * turnUsd, 8) });
    expect(model.requests).toHaveLength(5);
  });

  test('is done if the answer that spent the budget was its last', async () => {
    const model = await serve(member, answered);
    expect(await run(settings, model.env, { budgetUsd: turnUsd * 1.5 })).toMatchObject({ result: { verdict: 'BUG' } });
  });

  test('is not completed by a marker in the output of a command', async () => {
    const model = await serve(member, () => [bash(`${writeResult}; echo PHASE_COMPLETE`), say('I gave up.')]);
    const { failure } = await run(settings, model.env);
    // Its stderr follows, where Claude Code remarks on a model's name that it does not know.
    expect(failure.message.split('\n')[0]).toBe(
      'The agent ended without printing PHASE_COMPLETE on a line of its own.',
    );
  });

  test.each([
    ['fatal', { kind: 'revoked' }],
    ['fatal', { kind: 'no-credit' }],
    ['fatal', { kind: 'unknown-model' }],
    ['fatal', { kind: 'other-model', model: 'claude-haiku-4-5' }],
    ['outage', { kind: 'overloaded' }],
    ['retryable', { kind: 'too-long' }],
    ['retryable', { kind: 'flagged' }],
  ])('fails as %s when the service answers %j', async (kind, fault) => {
    const model = await serve(member, answered);
    model.fail(fault);
    const { failure } = await run(settings, model.env);
    expect(failure.detail.kind, failure.message).toBe(kind);
  });
});
