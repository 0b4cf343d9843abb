import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../../lib/package.ts';
import { gitIn } from './git.ts';

const readPairs = (path: string) =>
  Object.fromEntries([...readFileSync(path, 'utf8').matchAll(/^(.+?)=(.*)$/gm)].map((match) => match.slice(1)));

/** The expressions that the workflow uses read the same in JavaScript, but for a hyphen in a name. */
const evaluate = (expression: string, contexts: object) =>
  new Function(...Object.keys(contexts), `return ${expression.replace(/\.([\w-]+)/g, '?.["$1"]')}`)(
    ...Object.values(contexts),
  );

/**
 * Runs a workflow's shell steps as GitHub's runner does, each job in new folders. The checkout and the artifacts are
 * stand-ins, and the built command takes the place of the step that installs it.
 */
export async function startRunner(file: string, { folder, github, secrets }) {
  const workflow = parse(readFileSync(packagePath(file), 'utf8'));
  const artifacts = new Map<string, { run: string; name: string; content: Buffer }>();
  const api = createServer(({ method, url }, response) => {
    const id = url.replace('/repos/acme/web/actions/artifacts/', '');
    response.writeHead(method === 'DELETE' && artifacts.delete(id) ? 204 : 404).end();
  });
  await once(api.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void api.close());
  let runs = 0;

  /** `before` is called with each step's name. If it gives `lost`, so is the machine. `during` gets a step's process. */
  async function job({ inputs = {}, before = (_) => undefined, during = (_name, _child) => {} } = {}) {
    const run = String(++runs);
    const temp = mkdtempSync(join(folder, 'job-'));
    const [work, envFile, outputFile] = ['work', 'env', 'output'].map((name) => join(temp, name));
    const contexts = {
      ...{ inputs, secrets, steps: {}, runner: { temp }, always: () => true },
      github: { token: github.env.ISSUE_FIXER_GITHUB_TOKEN, run_attempt: 1 },
    };
    const fill = (values = {}) =>
      Object.fromEntries(
        Object.entries(values).map(([name, value]) => [
          name,
          String(value).replace(/\$\{\{(.+?)\}\}/g, (_, expression) => evaluate(expression, contexts) ?? ''),
        ]),
      );
    const program = `#!/bin/sh\nexec "${process.execPath}" "${packagePath('dist/cli/main.js')}" "$@"\n`;
    writeFileSync(join(temp, 'issue-fixer'), program, { mode: 0o755 });
    writeFileSync(envFile, '');
    const result = { failed: [] as string[], printed: '' };

    const actions = {
      'actions/checkout'() {
        gitIn(temp, 'clone', '--quiet', '--depth=1', `file://${github.settings.store.gitDir}`, work);
        gitIn(work, 'remote', 'set-url', 'origin', `${github.options.gitUrl}/acme/web.git`);
      },
      'actions/setup-node'() {},
      'actions/upload-artifact'({ path }) {
        artifacts.set(`${run}00`, { run, name: basename(path), content: readFileSync(path) });
        return { 'artifact-id': `${run}00` };
      },
      'actions/download-artifact'(given) {
        const found = artifacts.get(given['artifact-ids']);
        if (found?.run !== given['run-id']) throw new Error('There is no such artifact.');
        mkdirSync(given.path);
        writeFileSync(join(given.path, found.name), found.content);
      },
    };

    async function shell(step) {
      writeFileSync(outputFile, '');
      const env = {
        ...{ PATH: `${temp}:${process.env.PATH}`, HOME: temp, RUNNER_TEMP: temp },
        ...{ GITHUB_ENV: envFile, GITHUB_OUTPUT: outputFile, GITHUB_RUN_ID: run, GITHUB_RUN_ATTEMPT: '1' },
        ...{ GITHUB_REPOSITORY: 'acme/web', GITHUB_API_URL: `http://127.0.0.1:${api.address().port}` },
        ...{ ...workflow.env, ...readPairs(envFile), ...fill(step.env) },
      };
      const child = spawn('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], { cwd: work, env });
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (result.printed += chunk));
      during(step.name, child);
      if ((await once(child, 'close'))[0] !== 0) throw new Error(`${step.name} failed.`);
      return readPairs(outputFile);
    }

    for (const step of Object.values(workflow.jobs)[0].steps) {
      const mayRun =
        (result.failed.length === 0 || step.if?.includes('always()')) && evaluate(step.if ?? '1', contexts);
      if (!mayRun || step.name === 'Install Issue-Fixer') continue;
      if ((await before(step.name)) === 'lost') break;
      try {
        const outputs = step.uses ? actions[step.uses.split('@')[0]](fill(step.with)) : await shell(step);
        contexts.steps[step.id] = { outcome: 'success', outputs };
      } catch (error) {
        result.failed.push(step.name ?? step.uses);
        result.printed += error.message;
      }
    }
    return result;
  }

  return { job, artifacts };
}
