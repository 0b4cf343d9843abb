import { once } from 'node:events';
import type { Sandbox } from '../apps/sandbox/sandbox.ts';
import { AppStartError } from '../apps/workspace/slot.ts';
import { messageOf } from '../lib/errors.ts';
import { isTakenInTurns } from './backend.ts';
import type { Browser } from './browser/browser.ts';
import { type LiveBrowser, withLiveBrowser } from './browser/live-browser.ts';
import { findRefusal, toAddress, usage } from './browser/live-commands.ts';
import type { LiveCommand } from './browser/live-protocol.ts';
import type { CommandAnswer } from './browser/protocol.ts';
import { passwordsIn } from './browser/secrets.ts';
import { locateCode } from './code-places.ts';
import { proofLimits } from './limits.ts';
import { createLiveOutput, type SavedPrefix } from './live-output.ts';
import type { RunContext } from './prover.ts';
import { blockedBy } from './report.ts';
import { type ProofDeps, withRunningApp } from './running-app.ts';
import { readSuite } from './suite/read.ts';

export interface LiveCall extends Pick<LiveCommand, 'args' | 'uploads'> {
  onBase: boolean;
  /** The commit that the agent is working on. Undefined if it must first send its changes. */
  findCommit(): Promise<string | undefined>;
}

interface OpenPage extends LiveBrowser {
  commit: string;
  origin: string;
  close(): Promise<void>;
}

const opensPage = /^(open|goto|reload)$/;

/** The page behind `browser`. It has a server of its own, which no proof uses. Call it one command at a time. */
export function createLivePage(
  { sandbox, browser, deps }: { sandbox: Sandbox; browser: Browser; deps: ProofDeps },
  context: RunContext,
  prefix: SavedPrefix,
) {
  const { app, base, slot } = context;
  const output = createLiveOutput(prefix, app.signIn && passwordsIn(app.signIn.env));
  let page: OpenPage | undefined;
  let closedFor: string | undefined;
  let idle: NodeJS.Timeout | undefined;
  let path = context.route ?? '/';
  let staysOnBase = false;

  async function open(commit: string) {
    const use = app.suite && (await readSuite(context, app.suite)).config.options.use;
    const closing = new AbortController();
    const closed = once(closing.signal, 'abort');
    return new Promise<OpenPage>((resolve, reject) => {
      const held = withRunningApp(deps, context, commit, ({ access }) => {
        output.learn({ session: access.session, credentials: [] });
        const request = { ...access, use, savedAs: prefix.inside };
        return withLiveBrowser(sandbox, browser, request, async ({ send }) => {
          const close = () => {
            closing.abort();
            return held;
          };
          resolve({ send, commit, origin: access.origin, close });
          await closed;
        });
      }).catch(reject);
    });
  }

  async function close(why?: string) {
    const closing = page;
    clearTimeout(idle);
    if (closing || !why) closedFor = why;
    page = undefined;
    await closing?.close();
  }

  /** Gives a page of that commit, and says so if it is a new one. */
  async function moveTo(commit: string): Promise<[OpenPage, string]> {
    if (page?.commit === commit) return [page, ''];
    await close();
    page = await open(commit);
    return [page, `A new browser, on the ${commit === base ? 'unmodified' : 'changed'} code.\n`];
  }

  function toCommand({ origin }: OpenPage, [name = '', ...rest]: string[], isNew: boolean) {
    const [options, [target, ...extra]] = [
      rest.filter((each) => /^-/.test(each)),
      rest.filter((each) => !/^-/.test(each)),
    ];
    const goTo = (command: string, to: string) => ({
      args: [command, toAddress(to, origin), ...extra, ...options],
      loads: true,
    });
    if (options.includes('--help')) return { args: [name, '--help'], loads: false };
    if (name === 'open') return goTo('goto', target ?? context.route ?? '/');
    if (name === 'reload' && isNew) return goTo('goto', path);
    if (/^(goto|tab-new)$/.test(name) && target) return goTo(name, target);
    return { args: [name, ...rest], loads: name === 'reload' };
  }

  async function send(to: OpenPage, command: LiveCommand) {
    const reply = await to.send(command).catch(async (error) => {
      await close(output.hide(messageOf(error)));
      throw new Error(`${closedFor} \`browser reload\` opens the page anew.`);
    });
    output.learn(reply);
    if (reply.url.startsWith(`${to.origin}/`)) path = reply.url.slice(to.origin.length);
    const { stacks } = await locateCode({ stacks: reply.stacks, functions: [] }, () => slot.listFiles(to.commit));
    return output.toAnswer(command.args, reply, stacks);
  }

  async function perform({ args, uploads, onBase, findCommit }: LiveCall): Promise<CommandAnswer> {
    const [name = '--help'] = args;
    if (/^(--help|-h|help)$/.test(name)) return { ok: true, text: `${usage}\n` };
    const refusal = findRefusal(args, app.signIn !== undefined);
    if (refusal) throw new Error(refusal);
    if (onBase && !opensPage.test(name)) throw new Error('--base goes with open, goto or reload.');
    if (name === 'close') return close().then(() => ({ ok: true, text: 'The browser is closed.\n' }));
    if (closedFor && !opensPage.test(name)) throw new Error(`${closedFor} \`browser reload\` opens the page anew.`);

    if (name === 'open' || onBase) staysOnBase = onBase;
    const kept = page && !opensPage.test(name) ? page.commit : undefined;
    const commit = kept ?? (staysOnBase ? base : await findCommit());
    if (!commit) return { ok: false, text: '', needsPatch: true };
    const [current, notice] = await moveTo(commit);
    if (notice && !opensPage.test(name)) await send(current, { ...toCommand(current, ['reload'], true), uploads: [] });
    const answer = await send(current, { ...toCommand(current, args, notice !== ''), uploads });
    return args.some((each) => /^--(raw|json)$/.test(each)) ? answer : { ...answer, text: notice + answer.text };
  }

  return {
    async run(call: LiveCall): Promise<CommandAnswer> {
      clearTimeout(idle);
      try {
        return await perform(call);
      } catch (error) {
        const why = error instanceof AppStartError ? `BLOCKED. ${blockedBy(error).reason}` : messageOf(error);
        return { ok: false, text: `${output.hide(why)}\n` };
      } finally {
        const why = 'The page was closed after a while unused, since other tickets share its backend.';
        if (page && isTakenInTurns(app)) idle = setTimeout(() => void close(why), proofLimits.liveIdleMs);
      }
    },

    /** A slot holds one commit beside the base, and a backend that is reset serves one server at a time. */
    async makeWayFor(commit: string, apps: RunContext['app'][]) {
      const isReplaced = page && ![base, commit].includes(page.commit) && commit !== base;
      if (isReplaced) await close('The page was closed, since the working copy has changed.');
      else if (apps.some(isTakenInTurns)) await close('The page was closed, since run-spec needed its backend.');
    },

    close: () => close(),
  };
}
