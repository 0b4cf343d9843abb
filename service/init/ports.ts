import { databases } from '../../apps/services/databases.ts';
import type { Files } from './files.ts';

/** Those of databases and mail servers, which an app's settings name too. */
const otherPorts = [...Object.values(databases).map(({ port }) => port), 1025, 3306, 5433, 27017];

/** Each port that a pattern's first group finds, of those that a server of the app could have. */
export const portsIn = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)]
    .map(([, port]) => Number(port))
    .filter((port) => port >= 1024 && port <= 65535 && !otherPorts.includes(port));

export const localPortsIn = (text: string) => portsIn(text, /\/\/(?:localhost|127\.0\.0\.1):(\d+)/g);

export const readSource = (files: Files, folder: string) =>
  files.textOf(
    folder,
    /^(?!.*\b(tests?|specs?|e2e|playwright|cypress)\b)(.*\.([cm]?[jt]sx?|vue|svelte|py|rb)|package\.json|.*proxy.*\.json)$/,
  );
