import { posix } from 'node:path';
import { type Files, isInside } from './files.ts';

const configName = /^(?!(.*\/)?(examples?|templates?)\/)(.*\/)?playwright\.config\.[cm]?[jt]s$/;
const testName = /(^|[/._-])(e2e|tests?|testing|specs?|playwright|integration|acceptance|fixtures?)($|[/._-])/;

const globOf = (path: string) => path.replace(/[*?[\]{}()!]/g, '\\$&');

/** The committed files that one file imports by a relative path. */
function importsOf(files: Files, path: string) {
  const endings = ['', '.ts', '.js', '.mjs', '/index.ts', '/index.js'];
  return [...files.text(path).matchAll(/(?:from |import |require\()["'](\.[^"']*)["']/g)].flatMap(([, named = '']) => {
    const target = posix.join(posix.dirname(path), named);
    return [...endings.map((ending) => target + ending), target.replace(/\.js$/, '.ts')].find(files.has) ?? [];
  });
}

/** The `playwright` setting. It never names the app's own source, since a fix cannot change what a spec may import. */
export function findPlaywright(files: Files) {
  const [config] = files.find('.', configName);
  if (!config) return null;
  const named = /\btestDir\s*[:=][^\n]*?["'`]([^"'`]+)["'`]/.exec(files.text(config))?.[1] ?? '.';
  const folder = posix.join(posix.dirname(config), named).replace(/\/$/, '');
  const isForTests = testName.test(folder) && files.find(folder, /./).length > 0;

  const specs = files.find(folder, /\.(spec|test|e2e)\.[cm]?[jt]s$/);
  const reached = new Set(isForTests ? specs : specs.filter((path) => /playwright|e2e/.test(path + files.text(path))));
  // The loop also visits what it adds, and no file is added twice.
  for (const path of reached) {
    for (const imported of importsOf(files, path).filter((each) => testName.test(each))) reached.add(imported);
  }
  const helpers = [...reached].filter((path) => !specs.includes(path) && !(isForTests && isInside(folder, path)));
  return { config, imports: [...(isForTests ? [`${globOf(folder)}/**`] : []), ...helpers.map(globOf)] };
}
