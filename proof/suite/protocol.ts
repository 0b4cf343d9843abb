// What passes between the harness and the program in `inside/`. Paths start at the repository's root.

/** The repository's own Playwright suite, as the configuration names it. */
export interface SuiteSettings {
  config?: string;
  /** Globs of what a spec may import. */
  imports: string[];
  /** The folder in which the team keeps our specs, if it has named one. */
  keptIn?: string;
}

export interface SuiteRequest extends SuiteSettings {
  /** Where the spec lies, if it is a file of the repository. */
  specPath?: string;
  /** What the spec imports, as it is written there. */
  specifiers: string[];
  /** Absolute paths of our own installation. */
  tools: { rolldown: string; playwright: string };
}

/** What a run takes over from the repository's Playwright configuration. */
export interface SuiteOptions {
  timeout?: number;
  expect?: object;
  use: Record<string, unknown>;
  /** The path of its `baseURL`. */
  basePath: string;
}

export interface SuiteConfig {
  options: SuiteOptions;
  testFolder: string;
  /** How a file's name must end for the suite to run it, such as `.spec.ts`. */
  suffix: string;
  /** The variables that the configuration sets, as with dotenv. */
  env: Record<string, string>;
  tsconfig?: string;
}

export interface SuiteImports {
  /** The folder at which the spec's relative imports start. */
  folder: string;
  /** CommonJS, by path. `entryFile` exports what the Nth specifier names as `mN`. */
  modules: Record<string, string>;
  /** The repository's own sources among them. */
  sources: Record<string, string>;
  /** Those of them that `imports` lists. The others are the app's, which a fix may have to change. */
  listed: string[];
  /** Files that they name, in base64. */
  data: Record<string, string>;
}

export type SuiteAnswer = { config: SuiteConfig; imports: SuiteImports | { refusal: string } | null };

export const answerFile = 'issue-fixer-suite.json';
export const entryFile = 'issue-fixer-imports.cjs';
