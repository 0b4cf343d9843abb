import { join, normalize } from 'node:path/posix';
import { suiteFolder } from '../browser/protocol.ts';
import type { RunContext } from '../prover.ts';
import type { SuiteRecord } from '../runs.ts';
import { replaceImports } from '../spec/imports.ts';
import { isJavaScript, readTraits, type Spec } from '../spec/read.ts';
import { entryFile, type SuiteImports, type SuiteSettings } from './protocol.ts';
import { readSuite } from './read.ts';

const standInOf = (index: number) => `import-${index}.cjs`;
const isInside = ([path]: [string, unknown]) => !/^(\/|\.\.\/)/.test(normalize(path));

/** The files of a run that stand for the spec's imports. */
function layOut({ modules, data }: SuiteImports, specifiers: string[], env: Record<string, string>) {
  const files = Object.entries(data).map(([path, content]): [string, Buffer] => [path, Buffer.from(content, 'base64')]);
  const standIn = (index: number) =>
    [
      `Object.assign(process.env, ${JSON.stringify(env)});`,
      index === 0 ? "require('@playwright/test').lookBeforeCleanUp();" : '',
      `module.exports = { __esModule: true, ...require('./${suiteFolder}/${entryFile}').m${index} };`,
    ].join('\n');
  const beside = [...Object.entries(modules), ...files].filter(isInside);
  return {
    modules: Object.fromEntries<string | Buffer>([
      ...beside.map(([path, content]) => [join(suiteFolder, path), content] as const),
      ...specifiers.map((_, index) => [standInOf(index), standIn(index)] as const),
    ]),
    // A fixture may also look for its file from the working directory.
    uploads: Object.fromEntries(files.filter(isInside)),
  };
}

/** Gives a spec the settings of the repository's suite and the modules that it imports, all from the base. */
export async function attachSuite(context: RunContext, settings: SuiteSettings, spec: Spec) {
  const specifiers = [...new Set(spec.imports.map(({ specifier }) => specifier))].sort();
  const { config, imports } = await readSuite(context, settings, specifiers);
  const { options: suite, testFolder, suffix } = config;
  if (imports && 'refusal' in imports) return imports;
  if (context.specPath === undefined && /js$/.test(suffix) && !isJavaScript(spec.source)) {
    return { refusal: `The suite runs only files that end in ${suffix}. Write the spec in JavaScript, with no types.` };
  }
  const files = imports?.listed ?? [];
  const record: SuiteRecord = { testFolder, suffix, importsFrom: imports?.folder ?? testFolder, files };
  if (!imports) return { ...spec, suite, record };

  const traits = Object.values(imports.sources).map(readTraits);
  return {
    ...spec,
    source: replaceImports(spec.source, spec.imports, (specifier) => `./${standInOf(specifiers.indexOf(specifier))}`),
    writes: [spec, ...traits].some(({ writes }) => writes),
    setsFiles: [spec, ...traits].some(({ setsFiles }) => setsFiles),
    invented: [spec, ...traits].flatMap(({ invented }) => invented),
    filePaths: [spec, ...traits].flatMap(({ filePaths }) => filePaths),
    ...layOut(imports, specifiers, { ...context.app.env, ...config.env }),
    suite,
    record,
  };
}
