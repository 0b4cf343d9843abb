import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect as briefly, chromium } from '@playwright/test';
import pino from 'pino';
import { onTestFinished } from 'vitest';
import { systemClock } from '../../../actors/runtime/clock.ts';
import { Runtime } from '../../../actors/runtime/runtime.ts';
import { ArtifactTree } from '../../../events/artifact-tree.ts';
import { openArtifacts } from '../../../events/artifacts.ts';
import { ticketBounds } from '../../../events/limits.ts';
import { findBrowser } from '../../../proof/browser/browser.ts';
import { configSchema } from '../../../service/config/schema.ts';
import { serveDashboard } from '../../../service/dashboard.ts';
import { withStore } from '../../../service/store.ts';
import { seed } from '../../support/history.ts';

/** Playwright's waiting assertions, with time for a busy machine. */
export const see = briefly.configure({ timeout: 120_000 });

/** A page in Chromium that agrees to all `questions`. `faults` has its errors and its requests to other origins. */
export async function visit(url: string, options = {}) {
  const browser = await chromium.launch({ executablePath: (await findBrowser()).chromium });
  onTestFinished(() => browser.close());
  const page = await (await browser.newContext(options)).newPage();
  const faults: string[] = [];
  page.setDefaultTimeout(120_000);
  const questions: string[] = [];
  page.on('dialog', (dialog) => questions.push(dialog.message()) && dialog.accept());
  page.on('pageerror', (error) => faults.push(error.message));
  // A report has no script, and its sandbox blocks the listeners that Playwright itself adds.
  const isPlaywrights = (text: string) => text.startsWith('Blocked script execution');
  page.on('console', (one) => one.type() === 'error' && !isPlaywrights(one.text()) && faults.push(one.text()));
  page.on('request', (request) => {
    const { protocol, origin } = new URL(request.url());
    if (protocol !== 'data:' && origin !== new URL(url).origin) faults.push(request.url());
  });
  await page.goto(url);
  return { page, faults, questions, go: (path: string) => page.goto(new URL(path, url).href) };
}

/** The dashboard in this process, over a real log. Nothing works on it, unless it is that of a project's state folder. */
export async function openDashboard(drafts = [], settings = {}, problem = null, projectHome?: string) {
  const home = projectHome ?? mkdtempSync(join(tmpdir(), 'issue-fixer-dashboard-'));
  mkdirSync(home, { recursive: true });
  let finish: (value?: unknown) => void;
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const store = await new Promise((resolve, reject) => {
    const closed = withStore({ root: '/shop', home, configPath: '' }, (opened) => {
      resolve(opened);
      return finished;
    }).catch(reject);
    onTestFinished(async () => {
      finish();
      await closed;
      if (!projectHome) rmSync(home, { recursive: true });
    });
  });
  await seed(store.nats.connection, drafts);
  const runtime = new Runtime(store.log, systemClock, pino({ level: 'silent' }));
  const artifactStore = await openArtifacts(store.nats.connection);

  async function serve(dashboard = {}) {
    const config = configSchema.parse({ apps: [{ name: 'shop', serve: 'true' }], ...settings, dashboard });
    const live = { current: config, problem, refresh: async () => config };
    const served = await serveDashboard({ ...store, config: live, runtime }, config);
    onTestFinished(served.close);
    return { url: served.url, close: served.close };
  }
  const { url, close } = await serve();
  const token = new URL(url).searchParams.get('token');
  const ask = (path: string, { headers = {}, ...init } = {}) =>
    fetch(new URL(path, url), { ...init, headers: { authorization: `Bearer ${token}`, ...headers } });

  /** Completes a phase for each of `results`, whose `files` join the artifact tree. */
  async function advance(id: string, ...results) {
    const send = (event) => runtime.send('issue', id, event);
    let { state, context } = await send({ type: 'claimed', worker: 'worker', lease: 1 });
    for (const { files = {}, folder = state, ...result } of results) {
      const stamp = { step: context.step, phase: state };
      const artifacts = await ArtifactTree.open(artifactStore, id, context.artifacts);
      await artifacts.add(
        folder,
        Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])),
      );
      await send({ type: 'phase.started', ...stamp, deadline: Date.now() });
      ({ state, context } = await send({
        type: 'phase.completed',
        ...stamp,
        artifacts: await artifacts.save(),
        ...result,
      }));
    }
  }

  /** Admits a ticket, and advances it. */
  async function addTicket(ticket: { key: string }, ...results) {
    const whole = {
      source: 'file',
      id: ticket.key,
      title: 'A bug',
      location: '',
      priority: 3,
      createdAt: 0,
      status: 'open',
      revision: 'first',
      lastReply: null,
      ...ticket,
    };
    const id = `${whole.source}:${whole.id}`;
    await runtime.send('issue', id, { type: 'admitted', ticket: whole, bounds: ticketBounds });
    if (results.length > 0) await advance(id, ...results);
    return `tickets/${encodeURIComponent(id)}`;
  }

  const text = async (path: string, init?) => (await ask(path, init)).text();
  return { store, runtime, url, token, close, serve, ask, text, addTicket, advance };
}

/** For `addTicket`: as far as a question for a person. */
export const asking = (reason: string, files = {}) => [{ files }, { verdict: 'NEEDS_INFO', reason }, {}];
