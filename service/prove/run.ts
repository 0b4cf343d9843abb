import { existsSync } from 'node:fs';
import { mkdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import type { Target } from '../../actors/settings.ts';
import { expireEvidence } from '../../actors/ticket/writing/evidence.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { type Files, jsonFile } from '../../lib/files.ts';
import { openRepository } from '../../lib/git/open.ts';
import type { Repository } from '../../lib/git/repository.ts';
import { awaitLock, takeLock } from '../../lib/lock.ts';
import { type Secrets, withoutSecrets } from '../../lib/secrets.ts';
import { decodeTextFile } from '../../lib/text-file.ts';
import { scrubFiles } from '../../proof/evidence.ts';
import { withoutCallLog } from '../../proof/in-words.ts';
import { prove } from '../../proof/prove.ts';
import type { RunEvent } from '../../proof/runs.ts';
import { newTests, splitTests } from '../../proof/spec/ordinary-test.ts';
import { findTestDetection } from '../../proof/test-detection.ts';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { secretsOf } from '../config/secrets.ts';
import { readTargets } from '../config/settings.ts';
import type { Project } from '../project.ts';
import { openSlots } from '../slots.ts';
import { findForkPoint, importRevisions, requireCommit } from './revisions.ts';
import { type ProvenTest, summarize } from './summary.ts';

export interface ProveRequest {
  /** A path, with `:LINE` for one of its tests. */
  spec: string;
  base?: string;
  fix?: string;
  /** An app's name, or `app/environment`. */
  app?: string;
  /** The folder to write to. By default, a new one in the state folder. */
  evidence?: string;
  signal: AbortSignal;
  onProgress(text: string): void;
  onRun(event: RunEvent): void;
}

const nameOf = ({ name, environment }: Pick<Target, 'name' | 'environment'>) =>
  [name, environment].filter(Boolean).join('/');

/** Reads only the chosen app's settings, so that another's missing password does not matter. */
function chooseTarget(project: Project, config: Config, wanted: string | undefined) {
  const names = config.apps.map(({ name }) => name).join(', ');
  if (wanted === undefined && config.apps.length > 1) throw new UsageError(`Say which app with --app: ${names}.`);
  const apps = config.apps.filter(({ name }) => wanted === undefined || `${wanted}/`.startsWith(`${name}/`));
  const targets = readTargets(project, { ...config, apps });
  const target = targets.find((one) => wanted === undefined || [one.name, nameOf(one)].includes(wanted));
  if (target) return target;
  throw new UsageError(`There is no app "${wanted}". Try one of: ${targets.map(nameOf).join(', ') || names}.`);
}

/** The tests to prove: the one on `line`, or else those that the base lacks in this form, or else all. */
function chooseTests(source: string, onBase: Buffer | null, line: number | null) {
  const tests = splitTests(source);
  if (line !== null) {
    const chosen = tests.filter(({ lines }) => lines.first <= line && line <= lines.last);
    if (chosen.length > 0) return chosen;
    throw new UsageError(
      `No test is on line ${line}. Tests start on: ${tests.map(({ lines }) => lines.first).join(', ')}.`,
    );
  }
  if (tests.length === 0) return [{ title: null, spec: Buffer.from(source), isOrdinary: false }];
  const changed = newTests(source, String(onBase ?? ''));
  return changed.length > 0 ? changed : tests;
}

/** A test that passes without the change says nothing about it. Of the others, every one must be proven. */
function decidingTest(tests: ProvenTest[]) {
  const telling = tests.filter(({ passesOnBase }) => !passesOnBase);
  return (telling.find(({ verdict }) => verdict !== 'FIXED') ?? telling[0] ?? tests[0]) as ProvenTest;
}

async function conclude(
  repository: Repository,
  commits: { base: string; candidate: string },
  specPath: string,
  tests: ProvenTest[],
) {
  const { verdict, reason } = decidingTest(tests);
  const changes = await repository.changes(commits.base, commits.candidate);
  if (changes.every(({ path }) => path === specPath)) {
    const remark =
      'Both sides have the same code. If the fix is committed on the base branch, name the commit before it with --base.';
    return { verdict, reason: `${reason}\n${remark}`, remark };
  }
  const imported = changes
    .map(({ path }) => path)
    .filter((path) => tests.some(({ record }) => record.suite?.files.includes(path)));
  const detection =
    verdict === 'FIXED' && findTestDetection(String(await repository.diff(commits.base, commits.candidate)));
  if (detection) return { verdict: 'NOT_FIXED', reason: detection, remark: detection };
  if (imported.length === 0) return { verdict, reason, remark: null };
  const remark = `The change edits what the test imports: ${imported.join(', ')}. Both sides ran with that as it is on the base.`;
  return { verdict, reason: `${reason}\n${remark}`, remark };
}

async function writeEvidence(folder: string, files: Files, secrets: Secrets) {
  for (const [name, content] of Object.entries(scrubFiles(files, secrets))) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
}

/** The proof alone, with no ticket, agent or log. Throws `UsageError` before anything runs. */
export async function proveChange(project: Project, request: ProveRequest) {
  const { root, home } = project;
  const { signal, onProgress, onRun } = request;
  const config = await loadConfig(project.configPath);
  const app = chooseTarget(project, config, request.app);
  const fix = request.fix === undefined ? null : await requireCommit(root, request.fix, '--fix');
  const base = await (request.base === undefined
    ? findForkPoint(root, fix ?? 'HEAD', app.base)
    : requireCommit(root, request.base, '--base'));
  const [, file = request.spec, line] = (!existsSync(request.spec) && /^(.+):(\d+)$/.exec(request.spec)) || [];
  const specPath = relative(root, await realpath(file).catch(() => resolve(file)));

  const folder = join(home, 'prove');
  await mkdir(folder, { recursive: true });
  const lockPath = join(folder, 'lock');
  let lock = takeLock(lockPath);
  if (!lock) onProgress('Waiting for another `prove` to end.');
  lock ??= await awaitLock(lockPath);
  using _lock = { [Symbol.dispose]: lock.release };

  const repository = await openRepository(join(folder, 'repository.git'));
  const commits = await importRevisions(
    repository,
    { root, scratch: join(folder, 'import.git'), signal },
    { base, fix },
  );
  const inCommit = (commit: string) => (specPath.startsWith('..') ? null : repository.readFile(commit, specPath));
  const bytes = await readFile(file).catch(async (error) => {
    const committed = await inCommit(commits.candidate);
    if (committed) return committed;
    throw new UsageError(`Cannot read the spec ${file} (${messageOf(error)}). Give the path of a Playwright test.`);
  });
  const chosen = chooseTests(decodeTextFile(bytes, file), await inCommit(base), line ? Number(line) : null);

  const slots = await openSlots(project, config, { folder: join(folder, 'slots'), repository });
  await using _slots = { [Symbol.asyncDispose]: slots.close };
  const slot = slots.slot(0);
  await slot.setBase(base);
  const readAttachment = (name: string) => readFile(join(dirname(file), 'attachments', name)).catch(() => null);
  const context = {
    ...commits,
    slot,
    app,
    readAttachment,
    signal,
    specPath: specPath.startsWith('..') ? '' : specPath,
  };
  const tests: ProvenTest[] = [];
  for (const { title, spec, isOrdinary } of chosen) {
    const name = title === null ? 'the spec' : `"${title}"`;
    onProgress(`Starting ${nameOf(app)} at ${base.slice(0, 7)}, and running ${name} without the change.`);
    const onConfirmed = () => onProgress('It fails there. Running it with the change.');
    tests.push({
      title,
      isOrdinary,
      ...(await prove(slots.prover, { ...context, spec, onRun, isSaidToFail: chosen.length === 1 }, onConfirmed)),
    });
  }

  const conclusion = await conclude(repository, commits, specPath, tests);
  const secrets = secretsOf(root, config);
  const summary = summarize(
    conclusion,
    { spec: specPath.startsWith('..') ? file : specPath, app: nameOf(app), base, fix },
    tests,
  );
  const evidence = resolve(
    request.evidence ?? join(folder, 'evidence', new Date().toISOString().replace(/[:.]/g, '-')),
  );
  await writeEvidence(evidence, { 'summary.md': Buffer.from(`${summary}\n`), 'spec.ts': bytes }, secrets);
  for (const [index, { files, record }] of tests.entries()) {
    const own = tests.length > 1 ? join(evidence, `test-${index + 1}`) : evidence;
    await writeEvidence(own, { ...files, 'result.json': jsonFile(record) }, secrets);
  }

  await slot.reset();
  await Promise.all([repository.collectGarbage(), expireEvidence(join(folder, 'evidence'), Date.now())]);
  const { verdict, reason } = conclusion;
  return {
    verdict,
    reason: withoutSecrets(withoutCallLog(reason), secrets),
    evidence,
    summary: withoutSecrets(summary, secrets),
  };
}
