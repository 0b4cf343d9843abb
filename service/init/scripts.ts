import { posix } from 'node:path';
import type { Files } from './files.ts';
import type { Package } from './packages.ts';

const runsScripts = /(^|\W)(npm|pnpm|yarn|bun|npm_execpath|run-[sp]|npm-run-all2?|turbo|lerna|nx|node --run)\b/;
const runsElsewhere =
  /\b(turbo|lerna|nx|workspaces?|cd|recursive)\b| (-r|-w|-ws|-F|-C|--filter|--prefix|--cwd|--dir)[ =]/;

const wordsOf = (command: string) => command.split(/[\s"'=,;&|()]+/).filter(Boolean);

function isNamedBy(word: string, script: string) {
  const [start = '', ...rest] = word.replace(/^(npm|pnpm|yarn|bun):/, '').split('*');
  return rest.length === 0 ? start === script : start !== '' && script.startsWith(start);
}

export interface Script {
  member: Package;
  name: string;
  command: string;
}

/** A script and all that it starts in turn, in its own package and in `packages`. */
export function expandScript(packages: Package[], member: Package, name: string) {
  const reached: Script[] = [];
  function visit(member: Package, name: string) {
    const command = member.scripts?.[name];
    if (!command || reached.some((each) => each.member === member && each.name === name)) return;
    reached.push({ member, name, command });
    for (const hook of ['pre', 'post']) visit(member, hook + name);
    for (const part of command.split('&&').filter((each) => runsScripts.test(each))) {
      const words = wordsOf(part);
      const named = packages.filter((each) => wordsOf(command).some((word) => [each.name, each.folder].includes(word)));
      const others = named.length > 0 ? named : packages;
      for (const target of runsElsewhere.test(command) ? [member, ...others] : [member]) {
        const scripts = Object.keys(target.scripts ?? {});
        for (const script of scripts.filter((each) => words.some((word) => isNamedBy(word, each))))
          visit(target, script);
      }
    }
  }
  visit(member, name);
  return reached;
}

/** The text of the committed programs that a script names, such as `scripts/test.sh`. */
export const programsOf = (files: Files, { member, command }: Script) =>
  [...command.matchAll(/(?:^|&& *|\b(?:sh|bash|node|tsx|ts-node) +)([\w./-]+\.(?:sh|[cm]?[jt]s))\b/g)]
    .map(([, path = '']) => files.text(posix.join(member.folder, path)))
    .join('\n');
