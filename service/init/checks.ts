import { isNx } from './dev-servers.ts';
import type { Files } from './files.ts';
import { dependsOn, type Package, runScript, runTool, type Workspace } from './packages.ts';
import { expandScript, programsOf, type Script } from './scripts.ts';

const neverPasses = /no test specified|--watch(All)?(?!=false)( |$)|vitest (watch|dev)/;

const browserCommands = [
  /\b(playwright (test|install)|cypress (run|open)|karma start|test-storybook|start-server-and-test)\b/,
  /(?<![\w./-])(karma|wdio|testcafe|nightwatch|web-test-runner|wtr|codeceptjs|protractor|testem|lhci|pa11y(-ci)?|backstop)(?![\w./-])/,
  /\b(ng|nx) e2e\b|\bember test\b|vitest.* --browser(?!(\.enabled)?=false)/,
];
const importsBrowser = /(from |require\()['"](playwright(-core)?|puppeteer(-core)?|selenium-webdriver|webdriverio)['"]/;

/** Whether a test runner's settings, or the tests themselves, open a browser. */
function hasBrowserTests(files: Files, { member, command }: Script) {
  if (/\bng test\b/.test(command)) return dependsOn(member, /^(karma|@vitest\/browser.*)$/);
  if (!/\b(vitest|jest|mocha|ava|node .*--test)\b/.test(command)) return false;
  const settings = files.textOf(member.folder, /^(vite|vitest|jest)\.(config|workspace)\.\w+$/);
  const isPartial = /--project[ =]/.test(command) && !/--project[ =]\S*(browser|client|storybook)/.test(command);
  if (isPartial) return false;
  if (/\bbrowser:\s*\{[^}]*\benabled:\s*true|jest-(puppeteer|playwright)/.test(settings)) return true;
  return importsBrowser.test(files.textOf(member.folder, /^(?!.*e2e).*\.(test|spec)\.[cm]?[jt]sx?$/));
}

const runsBrowser = (files: Files, script: Script) =>
  browserCommands.some((pattern) => pattern.test(script.command)) ||
  /playwright|cypress|puppeteer|selenium|karma/i.test(programsOf(files, script)) ||
  hasBrowserTests(files, script);

/** The scripts that may stand for each kind of check, the best first. */
const kinds: ((member: Package) => string[])[] = [
  () => ['lint'],
  // Vite's templates check their types only as a part of the build.
  ({ scripts }) => [
    'typecheck',
    'type-check',
    'check-types',
    'check',
    ...(/tsc\b/.test(scripts?.build ?? '') ? ['build'] : []),
  ],
  () => ['test', 'test:unit', 'test-unit', 'unit'],
];

/** A check is given no browser and no server, and must end by itself. */
function findCheck(files: Files, packages: Package[], member: Package, names: string[]) {
  const name = names.find((each) => {
    const scripts = expandScript(packages, member, each);
    return (
      scripts.length > 0 && !scripts.some((script) => neverPasses.test(script.command) || runsBrowser(files, script))
    );
  });
  if (!name) return [];
  return [runScript(member, name, /^ng test\b/.test(member.scripts?.[name] ?? '') ? '--watch=false' : '')];
}

/** The root's own scripts speak for the whole workspace. Where it has none that can be used, each package's are run. */
export function findChecks(files: Files, workspace: Workspace, packages: Package[]) {
  const { root, members } = workspace;
  const own = kinds.map((namesFor) => findCheck(files, packages, root, namesFor(root)));
  const hasOwn = own.flat().length > 0;
  if (!hasOwn && isNx(files, workspace)) return [runTool(root, 'nx run-many --targets=lint,typecheck,test')];
  return kinds.flatMap((namesFor, index) => {
    const isReplaced = !own[index]?.length && (!hasOwn || namesFor(root).some((name) => root.scripts?.[name]));
    return isReplaced
      ? members.flatMap((each) => findCheck(files, packages, each, namesFor(each)))
      : (own[index] ?? []);
  });
}

export const findFormatter = ({ root }: Workspace) =>
  /--write|--fix/.test(root.scripts?.format ?? '') ? runScript(root, 'format') : null;
