import { shellWord } from '../../lib/text.ts';

export const inFolder = (folder: string, command: string) =>
  folder === '.' ? command : `cd ${shellWord(folder)} && ${command}`;

/** One shell command that runs each of these once, from the repository's root. */
export function chain(commands: string[]) {
  const distinct = [...new Set(commands)];
  const needsGroup = (command: string) => distinct.length > 1 && /^cd | \|\| /.test(command);
  return distinct.map((command) => (needsGroup(command) ? `(${command})` : command)).join(' && ');
}
