import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { committerName, type Repository } from '../../lib/git/repository.ts';
import { proofLimits } from '../limits.ts';
import { type DeclaredTest, obstacles, readDeclaredTests } from './declared-tests.ts';

/** A test that could fail on the base, and cannot with the fix. */
export interface SilencedTest {
  /** Its title after its file or its suites. Where single tests cannot be told apart, the files that did it. */
  name: string;
  /** Continues a sentence that starts with the name. */
  how: string;
}

/** What a fix does to the repository's tests, as far as its diff shows. */
export interface SuiteChanges {
  silenced: SilencedTest[];
  /** The old titles of tests that go on under new ones. */
  retitled: string[];
  /** Files that decide which tests run, and test files that have moved. Only a run can show what they do. */
  structural: string[];
  /** Whether lines of a test file have been changed or removed. */
  editsTests: boolean;
}

interface Commits {
  repository: Repository;
  base: string;
  candidate: string;
}

const isCode = (path: string) => /\.([cm]?[jt]sx?|py|rb|go|php|java|kt|cs|rs|exs|sh)$/.test(path);
const isNamedAsTest = (path: string) =>
  /[._-](test|spec|cy)\.\w+$|(^|\/)(test[_-][^/]*|tests?\.\w+)$|Tests?\.\w+$/.test(path);
const isInTestFolder = (path: string) => /(^|\/)(tests?|specs?|__tests__|e2e|cypress)\//.test(path);
export const mayHoldTests = (path: string) => isCode(path) && (isNamedAsTest(path) || isInTestFolder(path));

const runnerFile =
  /^((jest|vitest|karma|playwright|cypress|ava|wdio|web-test-runner|jasmine)\b.*\.(m?[jt]s|c[jt]s|json)|\.(mocharc|taprc|rspec).*|(pytest|tox)\.ini|setup\.cfg|pyproject\.toml|conftest\.py|phpunit\.xml.*|Makefile|justfile|(turbo|nx|project|angular|deno)\.json|pnpm-workspace\.yaml|bunfig\.toml|setupTests\..*|(run-?)?(tests?|checks?)\.sh|run-?tests?\..*)$/i;

/** The parts of a `package.json` that decide which tests run. */
const runnerKeys = ['scripts', 'jest', 'mocha', 'ava', 'tap', 'workspaces'];

function parseManifest(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

const occurrences = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

function changedLines(before: string, after: string) {
  const [old, fresh] = [new Set(before.split('\n')), new Set(after.split('\n'))];
  return [...old, ...fresh].filter((line) => !old.has(line) || !fresh.has(line)).join('\n');
}

/** Whether this change to a file that declares no test could keep tests from running. */
function steersTests(path: string, before: string, after: string, commands: string) {
  const name = basename(path);
  if (name === 'package.json') {
    const [old, fresh] = [parseManifest(before), parseManifest(after)];
    return !!before && runnerKeys.some((key) => !isDeepStrictEqual(old[key], fresh[key]));
  }
  if (/^vite\.config\./.test(name)) return /test|include|exclude/i.test(changedLines(before, after));
  if (runnerFile.test(name)) return true;
  if (commands.includes(name) && /(^|[^a-z])(tests?|checks?|specs?|ci)([^a-z]|$)/.test(path)) return true;
  if (!mayHoldTests(path)) return false;
  // A helper, a list of test files, or a script of plain assertions.
  const [stops, does] = [/\b(skip|only|exit)\b/g, /^(?!\s*(\/\/|#)).*\b(assert|expect|import|require|throw)/gm];
  return occurrences(after, stops) > occurrences(before, stops) || occurrences(after, does) < occurrences(before, does);
}

const testName = ({ path, title }: DeclaredTest) => `${path} > ${title}`;

/** Finds each earlier test again: in its place, in another file, or under another title. */
function pairUp(before: DeclaredTest[], after: DeclaredTest[]) {
  const pairs = new Map<DeclaredTest, DeclaredTest>();
  const left = new Set(after);
  const ways: (keyof DeclaredTest)[][] = [
    ['path', 'title', 'body'],
    ['title', 'body'],
    ['path', 'title'],
    ['title'],
    ['body'],
  ];
  for (const keys of ways) {
    for (const old of before.filter((test) => !pairs.has(test))) {
      const same = [...left].find((fresh) => keys.every((key) => fresh[key] === old[key]));
      if (same && left.delete(same)) pairs.set(old, same);
    }
  }
  return pairs;
}

function compareTests(before: DeclaredTest[], after: DeclaredTest[]) {
  const pairs = pairUp(before, after);
  const silenced = before.flatMap((old): SilencedTest[] => {
    const fresh = pairs.get(old);
    if (old.obstacles.includes('skipped')) return [];
    if (!fresh) return [{ name: testName(old), how: 'is gone' }];
    const added = fresh.obstacles.find((obstacle) => !old.obstacles.includes(obstacle));
    return added ? [{ name: testName(old), how: obstacles[added] }] : [];
  });
  // In some runners one `only` leaves out the tests of every other file.
  const focused = after.filter(
    (test) => test.isFocused && !before.some((old) => old.isFocused && pairs.get(old) === test),
  );
  const paired = [...pairs];
  return {
    silenced: [...silenced, ...focused.map((test) => ({ name: testName(test), how: 'is marked `only`' }))],
    retitled: paired.filter(([old, fresh]) => old.title !== fresh.title).map(([old]) => old.title),
    moved: paired.filter(([old, fresh]) => old.path !== fresh.path).map(([old]) => old.path),
  };
}

const readText = async (repository: Repository, commit: string, path: string) =>
  String((await repository.readFile(commit, path)) ?? '');

/** `commands` are the checks, which may name scripts of their own. */
export async function findSuiteChanges(
  { repository, base, candidate }: Commits,
  commands: string[],
): Promise<SuiteChanges> {
  const [changes, manifest] = await Promise.all([
    repository.changes(base, candidate),
    readText(repository, base, 'package.json'),
  ]);
  const named = JSON.stringify([commands, parseManifest(manifest).scripts]);
  const matters = (path: string) =>
    mayHoldTests(path) ||
    runnerFile.test(basename(path)) ||
    /^(package\.json|vite\.config\.)/.test(basename(path)) ||
    named.includes(basename(path));

  const [before, after, steering]: [DeclaredTest[], DeclaredTest[], string[]] = [[], [], []];
  for (const { path } of changes.filter(({ path }) => matters(path))) {
    const [old, fresh] = await Promise.all([readText(repository, base, path), readText(repository, candidate, path)]);
    const read = (text: string) => (mayHoldTests(path) ? readDeclaredTests(path, text) : []);
    const [oldTests, freshTests] = [await read(old), await read(fresh)];
    before.push(...oldTests);
    after.push(...freshTests);
    if (oldTests.length + freshTests.length === 0 && steersTests(path, old, fresh, named)) steering.push(path);
  }
  const { moved, ...compared } = compareTests(before, after);
  const editsTests = changes.some(({ path, removed }) => removed > 0 && mayHoldTests(path));
  return { ...compared, editsTests, structural: [...new Set([...steering, ...moved])] };
}

/** Whether the base's own source skips each of these tests, so that a run of the base would show nothing new. */
export async function areSkippedInSource({ repository, base }: Commits, titles: string[]) {
  const paths = (await repository.listFiles(base)).filter(mayHoldTests);
  if (paths.length > proofLimits.testFilesReadMax) return false;
  const skipped = new Set<string>();
  for (const path of paths) {
    const source = await readText(repository, base, path);
    const tests = titles.some((title) => source.includes(title)) ? await readDeclaredTests(path, source) : [];
    for (const test of tests) if (test.obstacles.includes('skipped')) skipped.add(test.title);
  }
  return titles.every((title) => skipped.has(title));
}

/** A commit with the fix, but with the base's test files and way of running them. Edits within a test stay. */
export async function withBaseSuite({ repository, base, candidate }: Commits, { structural }: SuiteChanges) {
  const changes = await repository.changes(base, candidate);
  const moves = changes
    .filter(({ path, status }) => status !== 'modified' && mayHoldTests(path))
    .map(({ path }) => path);
  const manifests = structural.filter((path) => basename(path) === 'package.json');
  const whole = [...new Set([...structural, ...moves])].filter((path) => !manifests.includes(path));
  let tree = await repository.restore((await repository.describe(candidate)).tree, base, whole);
  for (const path of manifests) {
    // Its dependencies belong to the fix.
    const [old, fresh] = await Promise.all(
      [base, candidate].map(async (commit) => parseManifest(await readText(repository, commit, path))),
    );
    const mixed = { ...fresh, ...Object.fromEntries(runnerKeys.map((key) => [key, old?.[key]])) };
    tree = await repository.addFile(tree, path, Buffer.from(`${JSON.stringify(mixed, null, 2)}\n`));
  }
  const author = { name: committerName, email: 'issue-fixer@localhost', at: 0 };
  return repository.commit({ tree, parent: base, message: "The fix with the base's tests", author });
}
