import { isUtf8 } from 'node:buffer';
import { writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { LiveBrowser } from './browser/live-browser.ts';
import type { CommandAnswer } from './browser/protocol.ts';
import { createHider, secretsOf } from './browser/secrets.ts';
import { showsSecret } from './evidence.ts';
import { proofLimits } from './limits.ts';
import { withStack } from './report.ts';
import type { ErrorStack } from './runs.ts';

type Reply = Awaited<ReturnType<LiveBrowser['send']>>;

/** The beginning of each saved file's path, for us and for the agent. */
export interface SavedPrefix {
  host: string;
  inside: string;
}

/** In the style of Playwright's own output, which it follows. */
const part = (title: string, lines: string[]) => (lines.length > 0 ? [`### ${title}`, ...lines] : []);

/** All that a live page gives an agent passes through here. `passwords` is set if the app is signed in to. */
export function createLiveOutput(prefix: SavedPrefix, passwords?: string[]) {
  const secrets = new Set(passwords);
  const sizes = new Map<string, number>();
  const told = new Set<string>();
  const hide = (text: string) => (passwords ? createHider([...secrets])(text) : text);

  /** Returns why the file was not saved, if it was not. */
  async function save(name: string, content: Buffer, { shown }: Reply, isPicture: boolean) {
    if (passwords && isPicture && (shown === undefined || showsSecret(shown, [...secrets]))) {
      return 'The page may show a secret, so its picture is withheld.';
    }
    if (passwords && !isPicture && !isUtf8(content)) return `${name} is withheld: a secret cannot be hidden in it.`;
    const others = [...sizes].reduce((sum, [other, size]) => sum + (other === name ? 0 : size), 0);
    if (others + content.length > proofLimits.liveSavedBytesMax)
      return `${name} was not saved: this phase has saved too much.`;
    sizes.set(name, content.length);
    await writeFile(prefix.host + name, isUtf8(content) ? hide(String(content)) : content);
    return undefined;
  }

  return {
    hide,
    learn(held: Parameters<typeof secretsOf>[0]) {
      for (const secret of secretsOf(held)) secrets.add(secret);
    },

    async toAnswer(args: string[], reply: Reply, stacks: ErrorStack[]): Promise<CommandAnswer> {
      const withheld: string[] = [];
      let picture: string | undefined;
      for (const [given, content] of reply.files) {
        const name = hide(basename(given));
        const isPicture = args[0] === 'screenshot' && /^(page|element)-.*\.(png|jpeg|webp)$/.test(name);
        const why = await save(name, Buffer.from(content, 'base64'), reply, isPicture);
        if (why && isPicture) return { ok: false, text: `${why}\n` };
        if (why) withheld.push(why);
        else if (isPicture) picture = prefix.inside + name;
      }
      const refused = reply.refused.filter((message) => !told.has(message));
      for (const message of refused) told.add(message);
      const added = [
        ...part(
          'New errors of the page',
          stacks.map(({ message }) => withStack({ stacks }, message)),
        ),
        ...part('Stopped by Issue-Fixer, and no fault of the app', refused),
        ...part('Withheld', withheld),
      ];
      const isForProgram = args.some((each) => /^--(raw|json)$/.test(each));
      return { ok: reply.ok, text: hide(`${[reply.text, ...(isForProgram ? [] : added)].join('\n')}\n`), picture };
    },
  };
}
