import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, extname, join, relative, resolve } from 'node:path';
import type { PlaywrightTestConfig, Project } from '@playwright/test';
import picomatch from 'picomatch';
import { harnessOptions } from '../../spec/options.ts';
import type { SuiteConfig, SuiteRequest } from '../protocol.ts';

const usualSuffixes = ['.spec.ts', '.test.ts', '.e2e.ts', '.e2e.spec.ts', '.e2e-spec.ts', '.pw.ts'];
const defaultTestMatch = '**/*.@(spec|test).?(c|m)[jt]s?(x)';

/** The repository's own Playwright where it has one, since two copies refuse to be loaded together. */
function findCli(config: string, ours: string) {
  try {
    return createRequire(config).resolve('@playwright/test/cli');
  } catch {
    mkdirSync('node_modules/@playwright', { recursive: true });
    symlinkSync(ours, 'node_modules/@playwright/test');
    return join(ours, 'cli.js');
  }
}

/** Playwright itself loads the file, through a configuration that writes it down and exits. So no server or set-up runs. */
function evaluate(path: string, playwright: string): { config: PlaywrightTestConfig; env: Record<string, string> } {
  if (!existsSync(path)) throw new Error(`${relative('.', path)} is not committed on the base.`);
  const [wrapper, result] = [join(dirname(path), `issue-fixer.config${extname(path)}`), `${path}.json`];
  writeFileSync(
    wrapper,
    `import { writeFileSync } from 'node:fs';
    import config from ${JSON.stringify(`./${basename(path)}`)};
    const keepPatterns = (_, value) => value instanceof RegExp ? { regExp: [value.source, value.flags] } : value;
    writeFileSync(${JSON.stringify(result)}, JSON.stringify({ config, env: process.env }, keepPatterns));
    process.exit(0);`,
  );
  const command = [findCli(path, playwright), 'test', '--list', '--config', wrapper];
  execFileSync(process.execPath, command, { cwd: dirname(path), stdio: 'inherit' });
  return JSON.parse(readFileSync(result, 'utf8'), (_, value) =>
    value?.regExp ? new RegExp(value.regExp[0], value.regExp[1]) : value,
  );
}

/** As Playwright reads `testMatch` and `testIgnore`. */
const matches = (patterns: Project['testMatch'], path: string) =>
  [patterns ?? []]
    .flat()
    .some((pattern) =>
      typeof pattern === 'string'
        ? picomatch.isMatch(resolve(path), pattern.replace(/^(?!\*\*\/)/, '**/'), { dot: true, nocase: true })
        : resolve(path).search(pattern) >= 0,
    );

const runs = ({ testMatch = defaultTestMatch, testIgnore, testDir = '' }: Project, path: string) =>
  !relative(testDir, path).startsWith('..') && matches(testMatch, path) && !matches(testIgnore, path);

/** The first project for Chromium that prepares no other. One that runs the spec's own file comes first. */
function chooseProject(config: PlaywrightTestConfig, folder: string, specPath = '') {
  const projects = (config.projects?.length ? config.projects : [{}]).map((project: Project) => ({
    ...config,
    ...project,
    use: { ...config.use, ...project.use },
    testDir: relative('.', resolve(folder, project.testDir ?? config.testDir ?? '.')) || '.',
  }));
  const helpers = projects.flatMap(({ dependencies = [], teardown }) => [...dependencies, teardown]).filter(Boolean);
  const rank = (project: (typeof projects)[number]) =>
    4 * Number(Boolean(specPath) && runs(project, specPath)) +
    2 * Number(!helpers.includes(project.name)) +
    Number((project.use.browserName ?? project.use.defaultBrowserType ?? 'chromium') === 'chromium');
  return projects.reduce((best, project) => (rank(project) > rank(best) ? project : best));
}

function findSuffix(project: Project, files: string[]) {
  const inUse = files.filter((path) => runs(project, path)).map((path) => basename(path).replace(/^.[^.]*/, ''));
  const fits = (suffix: string) => runs(project, join(project.testDir ?? '', `ticket${suffix}`));
  return [...usualSuffixes, ...inUse, '.spec.js', '.test.js'].find(fits) ?? '.spec.ts';
}

/** Reads the configuration of the repository in the working directory, whose committed files are `files`. */
export function readConfig({ config: path, specPath, keptIn, tools }: SuiteRequest, files: string[]): SuiteConfig {
  if (!path) return { options: { use: {}, basePath: '' }, testFolder: keptIn ?? '.', suffix: '.spec.ts', env: {} };
  const { config, env } = evaluate(resolve(path), tools.playwright);
  const project = chooseProject(config, dirname(path), specPath);
  // A stored session is made by the suite's own set-up, which does not run here.
  const isTaken = ([name]: [string, unknown]) => !harnessOptions.test(name) && name !== 'storageState';
  return {
    options: {
      timeout: project.timeout,
      expect: project.expect,
      use: Object.fromEntries(Object.entries(project.use).filter(isTaken)),
      basePath: URL.parse(project.use.baseURL ?? '')?.pathname.replace(/^\/$/, '') ?? '',
    },
    testFolder: project.testDir,
    suffix: findSuffix(project, files),
    env: Object.fromEntries(
      Object.entries(env).filter(([name, value]) => process.env[name] !== value && !/^(PW|PLAYWRIGHT_TEST)/.test(name)),
    ),
    tsconfig: config.tsconfig && join(dirname(path), config.tsconfig),
  };
}
