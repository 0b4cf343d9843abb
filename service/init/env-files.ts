import { posix } from 'node:path';
import { parseEnv } from 'node:util';
import { shellWord } from '../../lib/text.ts';
import type { Files } from './files.ts';

const exampleName =
  /^(\.env(\.local|\.development)?[.-](example|sample|template|dist)|\.?(example|sample)\.env|env\.example)$/;

/** Stands where an example leaves a key for signing sessions empty. The servers are private, and thrown away. */
export const madeUpSecret = 'a-made-up-secret-for-throwaway-servers';

/** What a folder's committed `.env` files and their examples set. Ignored ones hold real secrets, and are never read. */
export const readVariables = (files: Files, folder: string): Record<string, string> =>
  Object.assign(
    {},
    ...[exampleName, /^\.env(\.development)?$/].map((pattern) => parseEnv(files.textOf(folder, pattern))),
  );

/** Such an app runs as it is committed. Its example would lead it past the proxy, to an origin that the API refuses. */
const proxiesToApi = (files: Files, folder: string) =>
  /\bproxy\b[\s\S]*\/\/(localhost|127\.0\.0\.1):\d/.test(files.textOf(folder, /^vite\.config\.\w+$/)) &&
  Object.entries(readVariables(files, folder)).every(
    ([name, value]) => name.startsWith('VITE_') && /^http/.test(value),
  );

/** Commands that make a folder's `.env` from its example, as a new developer would. One from `files` stays. */
export const copyExamples = (files: Files, folder: string) =>
  files.find(folder, exampleName).flatMap((example) => {
    const target = posix.join(folder, /\.env\.(local|development)/.exec(posix.basename(example))?.[0] ?? '.env');
    return files.has(target) || proxiesToApi(files, folder)
      ? []
      : `test -e ${shellWord(target)} || cp ${shellWord(example)} ${shellWord(target)}`;
  });

export const fillSecrets = (variables: Record<string, string>) =>
  Object.fromEntries(
    Object.keys(variables)
      .filter((name) =>
        /^(\w*(AUTH|JWT|SESSION|COOKIE|TOKEN|APP)_SECRET(_KEY)?|SECRET(_KEY(_BASE)?)?|JWT_KEY)$/.test(name),
      )
      .filter((name) => variables[name] === '')
      .map((name) => [name, madeUpSecret]),
  );
