import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import picomatch from 'picomatch';
import type * as Rolldown from 'rolldown';
import { messageOf } from '../../../lib/errors.ts';
import { proofLimits } from '../../limits.ts';
import { entryFile, type SuiteConfig, type SuiteImports, type SuiteRequest } from '../protocol.ts';

const playwright = /^(@playwright\/test|playwright(-core|\/test)?)$/;
const isCode = (path: string) => /\.[cm]?[jt]sx?$/.test(path);
const isPackage = (path: string) => path.split('/').includes('node_modules');

function findTsconfig(folder: string): string | false {
  const found = ['tsconfig.json', 'jsconfig.json'].map((name) => resolve(folder, name)).find(existsSync);
  return found ?? (folder !== dirname(folder) && findTsconfig(dirname(folder)));
}

/** The files that the code names, or whose folder it names. */
function readData(paths: string[], code: string) {
  const words = new Set(code.split(/[/'"`]/));
  const isNamed = (path: string) => words.has(basename(path)) || words.has(basename(dirname(path)));
  const data: SuiteImports['data'] = {};
  let bytes = 0;
  for (const path of paths.filter(isNamed).slice(0, proofLimits.suiteDataFilesMax)) {
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (!found?.isFile() || bytes + found.size > proofLimits.suiteDataBytesMax) continue;
    bytes += found.size;
    data[path] = readFileSync(path, 'base64');
  }
  return data;
}

/** Makes an entry that exports all that the spec imports, or says why it may not. */
function entryPlugin(request: SuiteRequest, folders: string[], isListed: (path: string) => boolean) {
  const entry = resolve(entryFile.replace(/cjs$/, 'mjs'));
  const found: { folder?: string; refusal?: string } = {};
  const plugin: Rolldown.Plugin = {
    name: 'entry',
    resolveId: (source) => (source === entry ? entry : null),
    async load(id) {
      if (id !== entry) return null;
      const locate = (folder: string) =>
        Promise.all(request.specifiers.map((specifier) => this.resolve(specifier, resolve(folder, 'repro.spec.ts'))));
      const tries = await Promise.all(folders.map(locate));
      const best = Math.max(
        tries.findIndex((all) => all.every(Boolean)),
        0,
      );
      found.folder = folders[best];
      const lines = request.specifiers.map((specifier, index) => {
        const file = tries[best]?.[index];
        const path = file && !file.external ? relative('.', file.id) : null;
        if (path && (isListed(path) || (isPackage(path) && isListed(specifier)))) {
          return `export * as m${index} from ${JSON.stringify(file?.id)};`;
        }
        found.refusal ??=
          file || isBuiltin(specifier)
            ? `The spec imports ${specifier}. It may import only from @playwright/test, and what \`playwright.imports\` lists: ${request.imports.join(', ')}.`
            : `The spec imports ${specifier}, which the base does not have. Its imports start at the folder ${found.folder}.`;
        return '';
      });
      return lines.join('\n');
    },
  };
  return { entry, plugin, found };
}

/** Turns what a spec imports, and all that those import, into modules that run without the checkout. */
export async function readImports(request: SuiteRequest, config: SuiteConfig, files: string[]) {
  const { build }: typeof Rolldown = await import(request.tools.rolldown);
  const isListed = picomatch(request.imports.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]));
  const folders = [request.specPath && dirname(request.specPath), config.testFolder, request.keptIn].flatMap(
    (folder) => folder || [],
  );
  const { entry, plugin, found } = entryPlugin(request, folders, isListed);
  try {
    const { output } = await build({
      input: entry,
      platform: 'node',
      plugins: [plugin],
      external: [playwright, /\.node$/],
      tsconfig: config.tsconfig ?? findTsconfig(folders[0] ?? '.'),
      logLevel: 'silent',
      write: false,
      output: {
        format: 'cjs',
        dir: '.',
        // Each module keeps its folder, by which it may look for a file.
        preserveModules: true,
        preserveModulesRoot: '.',
        paths: { 'playwright/test': '@playwright/test' },
        sourcemap: 'inline',
        sourcemapExcludeSources: true,
        // Node has no decorators. Playwright compiles what ends in `.ts`.
        entryFileNames: ({ facadeModuleId: id }) =>
          id && !isPackage(id) && existsSync(id) && /^\s*@\w/m.test(readFileSync(id, 'utf8'))
            ? '[name].ts'
            : '[name].cjs',
      },
    });
    if (found.refusal) return { refusal: found.refusal };
    const chunks = output.filter((file) => file.type === 'chunk');
    const own = chunks
      .flatMap(({ moduleIds }) => moduleIds.map((id) => relative('.', id)))
      .filter((path) => !isPackage(path) && files.includes(path));
    const sources = Object.fromEntries(own.map((path) => [path, readFileSync(path, 'utf8')]));
    const data = files.filter((path) => isListed(path) && !isCode(path));
    return {
      folder: found.folder ?? '.',
      modules: Object.fromEntries(chunks.map(({ fileName, code }) => [join(fileName), code])),
      sources,
      listed: own.filter((path) => isListed(path)),
      data: readData(data, Object.values(sources).join('\n')),
    } satisfies SuiteImports;
  } catch (error) {
    const why = stripVTControlCharacters(messageOf(error)).slice(0, proofLimits.specTextCharsMax);
    return { refusal: found.refusal ?? `What the spec imports does not compile on the base: ${why}` };
  }
}
