import { readFile } from 'node:fs/promises';
import { networkOf } from '../apps/workspace/commands.ts';
import { AppStartError, type Server } from '../apps/workspace/slot.ts';
import { messageOf } from '../lib/errors.ts';
import { isDistinctive } from '../lib/secret-values.ts';
import { type Lock, withBackend } from './backend.ts';
import { type Session, specFileName } from './browser/protocol.ts';
import type { PendingRun, Runner, RunOptions, RunRequest } from './browser/runner.ts';
import { createHider, passwordsIn, secretsOf } from './browser/secrets.ts';
import { locateCode } from './code-places.ts';
import { type RunResult, toRunResult, withoutSecrets } from './evidence.ts';
import { lacksOwnCode } from './judge/page.ts';
import type { RunContext, SignIn } from './prover.ts';
import { withServerSide } from './server-side.ts';
import type { RunnableSpec } from './spec/load.ts';

export interface ProofDeps {
  runner: Runner;
  lock: Lock;
}

/** A fresh server of one commit, signed in to if the app needs it. */
export interface RunningApp {
  /**
   * Starts Playwright and a browser, which wait for `run`. The first run on this server loads `spec.routes` before its
   * test begins, and the others wait for that.
   */
  start(spec: RunnableSpec): {
    run(options?: Pick<RunOptions, 'records' | 'pictureAt' | 'alone' | 'lingerMs'>): Promise<RunResult>;
  };
  /** The end of what the server has printed. */
  output(): string;
  /** What a browser needs to visit it. */
  access: Pick<RunRequest, 'origin' | 'network' | 'signal'> & { session?: Session };
  /** Takes the session's secrets out of a text. */
  hide(text: string): string;
}

const signInSpec = `
const { test } = require('@playwright/test');
const script = require('./sign-in.ts');
test('sign in', ({ page, context, baseURL }) => (script.default ?? script)({ page, context, baseURL, env: process.env }));`;

const accessTo = ({ app, signal }: RunContext, { origin, endpoint, serviceEndpoints }: Server) => ({
  origin,
  network: { ...networkOf(app), reaches: [endpoint, ...serviceEndpoints] },
  signal,
});

/** The password is in this one sandbox, which runs only the team's script. */
async function signIn(runner: Runner, context: RunContext, server: Server, { script, env }: SignIn): Promise<Session> {
  const fail = (output: string) => new AppStartError(`The sign-in script ${script} failed.`, output);
  const source = await readFile(script, 'utf8').catch((error) => Promise.reject(fail(messageOf(error))));
  const { hosts = [], readOnlyHosts = [] } = context.app;
  const result = await runner
    .start({
      ...accessTo(context, server),
      // Signing in is a write, even to a backend that specs may only read.
      network: { hosts: [...hosts, ...readOnlyHosts], reaches: [server.endpoint, ...server.serviceEndpoints] },
      sources: { [specFileName]: signInSpec, 'sign-in.ts': source },
      env,
    })
    .run({ session: { storageState: { cookies: [], origins: [] }, sessionStorage: {} } });
  if (result.run.status !== 'passed' || !result.session) {
    throw fail(createHider([...Object.values(env), ...secretsOf(result)])(result.run.errors.join('\n')));
  }
  const stored = JSON.stringify(result.session);
  const telling = passwordsIn(env).filter(isDistinctive);
  if (telling.some((password) => stored.includes(JSON.stringify(password).slice(1, -1)))) {
    throw fail('The app keeps the password in a cookie or in storage, where a spec could read it.');
  }
  return result.session;
}

async function serve<T>(runner: Runner, context: RunContext, commit: string, use: (app: RunningApp) => Promise<T>) {
  const { slot, app, signal } = context;
  const server = await slot.serve(commit, app, signal);
  const started: PendingRun[] = [];
  try {
    const session = app.signIn && (await signIn(runner, context, server, app.signIn));
    const secrets = [...passwordsIn(app.signIn?.env ?? {}), ...secretsOf({ session, credentials: [] })];
    const hide = (text: string) => (session ? createHider(secrets)(text) : text);
    const access = accessTo(context, server);
    let warm: Promise<unknown> | undefined;

    function runWarm(pending: PendingRun, routes: string[] | undefined, options: RunOptions) {
      if (warm) return warm.then(() => pending.run(options));
      let onWarm = () => {};
      warm = new Promise<void>((resolve) => {
        onWarm = resolve;
      });
      return pending.run({ ...options, warmUp: routes, onWarm }).finally(onWarm);
    }

    const startOnce: RunningApp['start'] = ({ source, modules, uploads, suite, routes }) => {
      const pending = runner.start({ ...access, sources: { ...modules, [specFileName]: source }, uploads, suite });
      started.push(pending);
      return {
        async run(options) {
          const report = withServerSide(await runWarm(pending, routes, { ...options, session }), server);
          // A run that lost its server has shown nothing about the bug or the fix.
          const exceeded = server.exceeded();
          if (exceeded) throw new AppStartError(`The server did not last the run. ${exceeded}`, hide(server.output()));
          // A bad install can serve a blank page with status 200, which the probe lets pass.
          if (commit === context.base && lacksOwnCode(report.run)) await slot.discardInstall({ once: true });
          report.run = await locateCode(report.run, () => slot.listFiles(commit));
          if (!session) return toRunResult(report);
          secrets.push(...secretsOf(report));
          return withoutSecrets(report, secrets);
        },
      };
    };
    // What only a click loads cannot be warmed up. It has been compiled by the second try, if this server is still clean.
    function start(spec: RunnableSpec): ReturnType<RunningApp['start']> {
      const first = startOnce(spec);
      return {
        async run(options) {
          const result = await first.run(options);
          const { recompiled, wrote } = result.run;
          if (!recompiled || spec.writes || wrote.server || wrote.backend) return result;
          warm = undefined;
          return { ...(await startOnce(spec).run(options)), discarded: result.run };
        },
      };
    }
    return await use({ start, hide, access: { ...access, session }, output: () => hide(server.output()) });
  } finally {
    await Promise.all(started.map((pending) => pending.cancel()));
    await server.stop();
  }
}

/** Throws `AppStartError`. The server and the runs are gone when this returns. */
export const withRunningApp = <T>(
  { runner, lock }: ProofDeps,
  context: RunContext,
  commit: string,
  use: (app: RunningApp) => Promise<T>,
) => withBackend(lock, context, (locked) => serve(runner, locked, commit, use));
