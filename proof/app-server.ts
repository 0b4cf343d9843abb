import { commandsIn, hasOwnData } from '../apps/services/launch.ts';
import { networkOf } from '../apps/workspace/commands.ts';
import { AppStartError, type Server } from '../apps/workspace/slot.ts';
import { type Session, specFileName } from './browser/protocol.ts';
import { OutdatedServerError, type PendingRun, type Runner, type RunOptions } from './browser/runner.ts';
import { createHider, passwordsIn, secretsOf } from './browser/secrets.ts';
import { type RunResult, toRunResult, withoutSecrets } from './evidence.ts';
import { proofLimits } from './limits.ts';
import type { RunContext } from './prover.ts';
import { withServerSide } from './server-side.ts';
import { signIn } from './sign-in.ts';
import type { RunnableSpec } from './spec/load.ts';

const emptySpec = "require('@playwright/test').test('warm up', () => {});";

/** A dev server with what runs on it need: a session, compiled routes, and runners that wait for a spec. */
export class AppServer {
  readonly #runner: Runner;
  readonly #context: Pick<RunContext, 'app' | 'signal'>;
  readonly #server: Server;
  readonly #runners: PendingRun[] = [];
  readonly #running = new Set<Promise<unknown>>();
  readonly #warmRoutes = new Set<string>();
  readonly #secrets: string[];
  #warming: Promise<unknown> = Promise.resolve();
  #session: Session | undefined;
  #signedInAt = 0;
  #dataVersion: string | null = null;
  #isChanged = false;
  #isOutdated = false;

  constructor(runner: Runner, context: Pick<RunContext, 'app' | 'signal'>, server: Server) {
    this.#runner = runner;
    this.#context = context;
    this.#server = server;
    this.#secrets = passwordsIn(context.app.signIn?.env ?? {});
    void server.ended.then(() => {
      this.#isChanged = true;
      return this.#cancelRunners();
    });
  }

  /** What a browser needs to visit it. */
  get access() {
    const { app, signal } = this.#context;
    const { origin, endpoint, serviceEndpoints } = this.#server;
    const network = { ...networkOf(app), reaches: [endpoint, ...serviceEndpoints] };
    return { origin, network, signal, session: this.#session };
  }

  /** Takes the session's secrets out of a text. */
  readonly hide = (text: string) => (this.#session ? createHider(this.#secrets)(text) : text);
  readonly output = () => this.hide(this.#server.output());
  readonly moveTo = (commit: string) => this.#server.moveTo(commit);
  readonly hasReadEdits = () => this.#server.hasReadEdits();
  readonly memoryShare = () =>
    this.#runners.reduce((sum, each) => sum + each.memoryShare(), this.#server.memoryShare());

  /** Signs in, unless that was done a short while ago. What the app holds from then on counts as unchanged. */
  async beReady() {
    const { app } = this.#context;
    const isStale = app.signIn ? Date.now() - this.#signedInAt > proofLimits.sessionMs : this.#signedInAt === 0;
    if (!isStale) return;
    this.#session = app.signIn && (await signIn(this.#runner, this.#context, this.#server, app.signIn));
    this.#signedInAt = Date.now();
    this.#secrets.push(...secretsOf({ session: this.#session, credentials: [] }));
    if (hasOwnData(app)) this.#dataVersion = await this.#server.readDataVersion();
  }

  async #hasOtherData() {
    if (!hasOwnData(this.#context.app)) return false;
    return this.#dataVersion === null || this.#dataVersion !== (await this.#server.readDataVersion());
  }

  /** Whether it still runs, and no run has been seen to write to it. */
  readonly isClean = async () => !this.#isChanged && !this.#isOutdated && !(await this.#hasOtherData());
  readonly isAlive = () => !this.#isChanged && !this.#isOutdated;

  /** Has at least this many runners waiting. Resolves once they are up. */
  async startRunners(count: number) {
    while (this.#runners.length < count) this.#runners.push(this.#runner.start(this.access));
    await Promise.allSettled(this.#runners.map(({ ready }) => ready));
  }

  /** Has the server compile these routes now, so that no run has to wait for it. */
  async warmUp(routes: string[]) {
    if (routes.some((route) => !this.#warmRoutes.has(route)))
      await this.run({ source: emptySpec, routes }, { stopsIfOutdated: true });
  }

  /** The first run that needs a route loads it before its test begins, and the others wait for that. */
  run(spec: RunnableSpec, options: RunOptions = {}) {
    const pending = this.#runners.shift() ?? this.#runner.start(this.access);
    const warmUp = (spec.routes ?? []).filter((route) => !this.#warmRoutes.has(route));
    for (const route of warmUp) this.#warmRoutes.add(route);
    const earlier = this.#warming;
    let onWarm = () => {};
    if (warmUp.length > 0) {
      this.#warming = new Promise<void>((resolve) => {
        onWarm = resolve;
      });
    }
    const running = earlier
      .then(() => this.#perform(pending, spec, { ...options, warmUp, onWarm }))
      .catch((error) => {
        this.#isOutdated ||= error instanceof OutdatedServerError;
        throw error;
      })
      .finally(() => {
        onWarm();
        this.#running.delete(running);
        return pending.cancel();
      });
    this.#running.add(running);
    return running;
  }

  async #perform(pending: PendingRun, spec: RunnableSpec, options: RunOptions): Promise<RunResult> {
    if (this.#isOutdated) throw new OutdatedServerError();
    const [server, session] = [this.#server, this.#session];
    const printed = server.output();
    const files = {
      sources: { ...spec.modules, [specFileName]: spec.source },
      uploads: spec.uploads,
      suite: spec.suite,
    };
    const output = () =>
      server.output().startsWith(printed) ? server.output().slice(printed.length) : server.output();
    const report = withServerSide(await pending.run(files, { ...options, session }), { ...server, output });
    // A run that lost its server has shown nothing about the bug or the fix.
    const exceeded = server.exceeded();
    if (exceeded) throw new AppStartError(`The server did not last the run. ${exceeded}`, this.output());

    const { wrote, recompiled } = report.run;
    const mayHaveReachedService = wrote.backend && commandsIn(this.#context.app).length > 0;
    wrote.server ||= mayHaveReachedService || (await this.#hasOtherData());
    this.#isChanged ||= wrote.server || spec.writes === true;
    if (recompiled) this.#warmRoutes.clear();
    if (!session) return toRunResult(report);
    this.#secrets.push(...secretsOf(report));
    return withoutSecrets(report, this.#secrets);
  }

  readonly waitForRuns = () => Promise.allSettled(this.#running);

  #cancelRunners() {
    return Promise.all(this.#runners.splice(0).map((pending) => pending.cancel()));
  }

  /** Call it once its signal has aborted. */
  async stop() {
    await Promise.all([this.#cancelRunners(), this.waitForRuns()]);
    await this.#server.stop();
  }
}
