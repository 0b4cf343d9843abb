// Any app against plain Playwright. See docs/performance.md for the variables.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { collectOutput } from '../../apps/sandbox/output.ts';
import { openRepository } from '../../lib/git/open.ts';
import { packagePath } from '../../lib/package.ts';
import { findBrowser } from '../../proof/browser/browser.ts';
import { browserLaunch } from '../../proof/browser/inside-program.ts';
import { loadConfig } from '../../service/config/load.ts';
import { readTargets } from '../../service/config/settings.ts';
import { openProject } from '../../service/project.ts';
import { importRevisions, requireCommit } from '../../service/prove/revisions.ts';
import { openSlots } from '../../service/slots.ts';
import { signal } from '../support/slot-pool.ts';
import { median, timed } from './timing.ts';

const { BENCH_APP, BENCH_SPEC, BENCH_BASE, BENCH_FIX, BENCH_THINK = '30' } = process.env;

const idleMs = () => cpus().reduce((sum, { times }) => sum + times.idle, 0) / cpus().length;

/** Stands for the model's time. Once the machine is idle, more of it would change nothing. */
async function think() {
  for (let seconds = 0; seconds < Number(BENCH_THINK); seconds += 2) {
    const before = idleMs();
    await sleep(2000);
    if (seconds > 0 && idleMs() - before > 1800) return;
  }
}

/** Shell lines that start a server, and wait until it listens. */
const inBackground = ({ run, port = '' }) => `
  (export PORT=${port}; unset CI; sleep 9999 | { ${run}; }) >/dev/null 2>&1 &
  until [ -z '${port}' ] || node -e 'net.connect(${port}, "localhost", process.exit)' 2>/dev/null; do sleep 1; done`;

/** Playwright beside a running server, in one sandbox, so that nothing of ours lies between the two. */
async function timePlain({ sandbox }, { slot, app }, commit: string, spec: Buffer) {
  const [browser, folder, port] = [await findBrowser(), await sandbox.scratch(), app.port ?? 23456];
  const baseURL = (app.origin ?? 'http://localhost:$PORT').replace('$PORT', port);
  const use = { baseURL, launchOptions: { executablePath: browser.chromium } };
  writeFileSync(join(folder, 'repro.spec.ts'), spec);
  writeFileSync(
    join(folder, 'playwright.config.js'),
    `module.exports = ${JSON.stringify({ use, outputDir: '/tmp/results' })}`,
  );
  const needs = browserLaunch(browser, baseURL);
  const checkout = await slot.checkout(commit, { installed: true, seededFor: app, signal });
  checkout.launch.mounts.push(...needs.mounts, { hostPath: folder, name: 'plain' });
  // The databases run beside any command, but the other services do not.
  const commands = [...(app.services ?? []).filter(({ run }) => run), { run: app.serve, port }];
  const script = `${commands.map(inBackground).join('\n')}
    for run in 1 2 3 4 5; do
      sed "s/@example/$run@example/" /sandbox/plain/repro.spec.ts >/tmp/repro.spec.ts; cp /sandbox/plain/*.js /tmp
      start=$(date +%s%3N)
      NODE_PATH=${needs.env.NODE_PATH} node ${packagePath('node_modules/@playwright/test/cli.js')} test -c /tmp >/dev/null 2>&1
      echo "exit $? after $(( $(date +%s%3N) - start ))"
    done`;
  const { output } = await slot.run(checkout, script, { timeoutMs: 900_000, signal, app });
  await checkout.dispose();
  // The first two runs have the server compile.
  const runs = [...output.matchAll(/exit (\d+) after (\d+)/g)].slice(2);
  return { exits: runs.map(([, code]) => Number(code)), seconds: median(runs.map(([, , ms]) => ms / 1000)) };
}

test.runIf(BENCH_APP)("a ticket's waits on an app, against plain Playwright on a running server", async () => {
  process.chdir(BENCH_APP);
  const project = await openProject({});
  const config = await loadConfig(project.configPath);
  const folder = join(project.home, 'bench');
  const repository = await openRepository(join(folder, 'repository.git'));
  const [given, fix] = await Promise.all(
    [BENCH_BASE, BENCH_FIX].map((name) => requireCommit(project.root, name, name)),
  );
  const { base, candidate: fixed } = await importRevisions(
    repository,
    { root: project.root, scratch: join(folder, 'import.git'), signal },
    { base: given, fix },
  );
  const slots = await openSlots(project, config, { folder, repository });
  onTestFinished(() => slots.close().then(() => rmSync(folder, { recursive: true })));
  const { prover, sandbox } = slots;
  const context = { slot: slots.slot(0), app: readTargets(project, config)[0], base, signal };
  await context.slot.setBase(base);
  const spec = readFileSync(BENCH_SPEC);
  const author = { name: 'Pat', email: 'pat@example.test', at: 0 };
  let candidate: string;
  async function commitFor(patch: Buffer) {
    candidate = await repository.commit({
      tree: await repository.apply(base, patch),
      parent: base,
      message: 'Fix',
      author,
    });
    return candidate;
  }

  /** An agent's phase. `use` runs scripts in its sandbox. */
  async function inPhase(options: object, use) {
    const command = await prover.offerSpecCommand({ ...context, ...options });
    const { launch, dispose } = await context.slot.checkout(base, { installed: true, forEditing: true, signal });
    const mounts = [...launch.mounts, ...command.mounts];
    const env = { ...launch.env, PATH: command.binFolder };
    const result = await use(async (script: string, stdin = Buffer.alloc(0)) =>
      collectOutput(
        await sandbox.start({ ...launch, command: ['/bin/sh', '-c', script], stdin, mounts, env }),
      ).result(),
    );
    await think();
    await Promise.all([command.dispose(), dispose()]);
    return result;
  }

  /** For each edit, a pause and one `run-spec`. Gives the seconds of each. */
  const runSpecs = (edits: string[], told: RegExp) => async (run) => {
    const seconds: number[] = [];
    for (const edit of edits) {
      await think();
      await run(edit, await repository.diff(base, fixed));
      const call = await timed(() => run('cat >/tmp/a.spec.ts; run-spec /tmp/a.spec.ts', spec));
      expect(call.value.output).toMatch(told);
      seconds.push(call.seconds);
      console.log(`run-spec: ${call.seconds.toFixed(1)} s`);
    }
    return seconds;
  };

  async function explore(run) {
    const route = /goto\('(.*?)'/.exec(String(spec))[1];
    for (const command of [`open '${route}'`, 'snapshot', 'screenshot', 'mousedown', 'mouseup', 'press Tab']) {
      const call = await timed(() => run(`browser ${command}`));
      expect(call.value.exitCode, call.value.output).toBe(0);
      console.log(`browser ${command}: ${call.seconds.toFixed(2)} s`);
      if (command.startsWith('open')) await think();
    }
  }

  const probe = await timed(() => prover.probe(context));
  const [, ...onBase] = await inPhase({}, runSpecs(['true', 'true', 'true'], /FAILED in "expected"/));
  const confirm = await timed(() => prover.confirm({ ...context, spec, flaky: false }));
  expect(confirm.value.verdict, confirm.value.reason).toBe('REPRODUCED');
  const again = 'git diff --name-only | while read -r file; do echo >>"$file"; done';
  const edited = await inPhase({ commitFor }, runSpecs(['git apply', again], /PASSED/));
  const validate = await timed(() =>
    prover.validate({ ...context, candidate, spec, confirmation: confirm.value.record, flaky: false }),
  );
  expect(validate.value.verdict, validate.value.reason).toBe('FIXED');
  const s = (seconds: number) => `${seconds.toFixed(1)} s`;
  console.log(`probe ${s(probe.seconds)}, confirm ${s(confirm.seconds)}, validate ${s(validate.seconds)}`);
  await inPhase({}, explore);
  await context.slot.reset();

  const [failing, passing] = [
    await timePlain(slots, context, base, spec),
    await timePlain(slots, context, candidate, spec),
  ];
  expect([failing.exits, passing.exits]).toEqual([
    [1, 1, 1],
    [0, 0, 0],
  ]);
  const against = (ours: number, plain: number) => `${s(ours)} against ${s(plain)}, ratio ${(ours / plain).toFixed(2)}`;
  const mean = (values: number[]) => values.reduce((sum, each) => sum + each) / values.length;
  console.log(`run-spec after its first call: ${against(mean(onBase), failing.seconds)}
run-spec after an edit: ${against(mean(edited), passing.seconds)}
The seven runs: ${against(confirm.seconds + validate.seconds, 4 * failing.seconds + 3 * passing.seconds)}`);
});
