// Opens a browser as a spec has it, and passes each of an agent's commands to Playwright's command line for agents.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { basename, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium, type Page } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import type { LiveCommand, LiveReply, LiveSettings } from '../live-protocol.ts';
import { waitUntilSettled } from './last-look.ts';
import { likeAUser, originArguments, proxyArguments, restoreSessionStorage, userAgentOf } from './launch.ts';
import { observe } from './observer.ts';
import { attempt, readShown } from './pictures.ts';
import { openSourceMaps } from './source-maps.ts';
import { collectStacks, mapStacks } from './stacks.ts';

const savedFolder = resolve('saved');

/** `playwright cli` is this same program, after half a second of loading what it does not need. */
const commandLine = "require('playwright-core/lib/tools/cli-client/program').program()";

const runCommand = (args: string[]) =>
  new Promise<{ ok: boolean; text: string }>((done) => {
    const options = { maxBuffer: proofLimits.liveFileBytesMax };
    execFile(process.execPath, ['cli.cjs', ...args], options, (error, stdout, stderr) =>
      done({ ok: !error, text: `${stdout}${stderr}`.trim() || (error?.message ?? '') }),
    );
  });

async function openBrowser({ chromium: executablePath, origin, session, use }: LiveSettings) {
  const args = [...originArguments(origin), ...likeAUser, ...proxyArguments()];
  const browser = await chromium.launch({ executablePath, args });
  const context = await browser.newContext({
    locale: 'en-US',
    userAgent: userAgentOf(browser),
    ...use,
    storageState: session?.storageState,
    ignoreHTTPSErrors: origin.startsWith('https:'),
  });
  await restoreSessionStorage(context, origin, session);
  await context.newPage();
  const timeouts = { settle: proofLimits.pageQuietMs, navigation: proofLimits.specRunMs };
  const testIdAttribute = use?.testIdAttribute;
  const config = { outputDir: savedFolder, filePaths: 'absolute', webmcp: false, testIdAttribute, timeouts };
  mkdirSync(savedFolder);
  writeFileSync('config.json', JSON.stringify(config));
  writeFileSync('cli.cjs', `${commandLine}.catch((error) => { console.error(error.message); process.exit(1); });`);
  const { endpoint } = await browser.bind('app');
  const attached = await runCommand(['attach', `--endpoint=${endpoint}`, '--session=default', '--config=config.json']);
  if (!attached.ok) throw new Error(attached.text);
  return { browser, context };
}

const sentVersions = new Map<string, string>();

function readChangedFiles() {
  return readdirSync(savedFolder).flatMap((name): LiveReply['files'] => {
    const path = resolve(savedFolder, name);
    const found = statSync(path);
    const version = `${found.size} ${found.mtimeMs}`;
    if (sentVersions.get(name) === version || !found.isFile() || found.size > proofLimits.liveFileBytesMax) return [];
    sentVersions.set(name, version);
    return [[name, readFileSync(path, 'base64')]];
  });
}

function writeUpload([name, content]: LiveCommand['uploads'][number]) {
  const path = resolve(mkdtempSync('upload-'), basename(name));
  writeFileSync(path, content, 'base64');
  return path;
}

async function startSession(settings: LiveSettings) {
  const { browser, context } = await openBrowser(settings);
  readChangedFiles();
  const observer = observe(browser, settings);
  const [stacks, told] = [new Map<string, string>(), new Set<string>()];
  collectStacks(context, stacks);
  let [lastLoaded] = context.pages();
  let dialogs = 0;
  context.on('dialog', () => dialogs++).on('dialogclosed', () => dialogs--);
  context.on('framenavigated', (frame) => {
    lastLoaded = frame.page();
  });

  async function readNewErrors(page: Page) {
    const fresh = new Map([...stacks].filter(([message]) => !told.has(message)));
    if (fresh.size === 0) return [];
    for (const message of fresh.keys()) told.add(message);
    const maps = await openSourceMaps(page, settings.origin);
    return mapStacks(fresh, maps).finally(maps.close);
  }

  async function readAllShown() {
    const texts = await Promise.all(context.pages().map(readShown));
    return texts.includes(undefined) ? undefined : texts.join('\n');
  }

  /** A page that shows a dialog answers nothing else. */
  const responsiveTab = () =>
    dialogs > 0 ? undefined : [...context.pages(), lastLoaded].findLast((tab) => tab && !tab.isClosed());

  async function perform({ args, loads, uploads }: LiveCommand) {
    const result = await runCommand([...args, ...uploads.map(writeUpload)]);
    const tab = responsiveTab();
    if (!loads || !result.ok || !tab) return result;
    await attempt(waitUntilSettled(tab, observer, true), proofLimits.specEvidenceMs);
    const snapshot = await runCommand(['snapshot', ...args.filter((each) => /^--(raw|json)$/.test(each))]);
    const events = /^### Events\n[\s\S]*/m.exec(result.text) ?? [];
    return { ...snapshot, text: [snapshot.text, ...events].join('\n') };
  }

  async function readSecrets() {
    const tab = responsiveTab();
    const read = async (page: Page) => ({
      storageState: await context.storageState({ indexedDB: true }),
      sessionStorage: await page.evaluate<Record<string, string>>('({ ...sessionStorage })').catch(() => ({})),
    });
    // The first try fails if the page is just leaving.
    const session = tab
      ? await read(tab).catch(() => read(tab))
      : { storageState: { cookies: await context.cookies(), origins: [] }, sessionStorage: {} };
    return { session, credentials: await observer.readCredentials() };
  }

  return async (command: LiveCommand): Promise<LiveReply> => {
    const isPicture = settings.session && command.args[0] === 'screenshot';
    const before = isPicture ? await readAllShown() : undefined;
    const { ok, text } = await perform(command);
    const after = isPicture ? await readAllShown() : undefined;
    const tab = responsiveTab();
    return {
      ok,
      text: text.replaceAll(`${savedFolder}/`, () => settings.savedAs),
      url: lastLoaded?.url() ?? '',
      files: readChangedFiles(),
      shown: before === undefined || after === undefined ? undefined : `${before}\n${after}`,
      stacks: (tab && (await attempt(readNewErrors(tab)))) ?? [],
      failedLoads: observer.finish().failedLoads,
      // They are read last, so that none of the above can hold a newer one.
      ...(settings.session ? await readSecrets() : { credentials: [] }),
    };
  };
}

async function serve(socketPath: string) {
  const socket = connect(socketPath);
  let answer: Awaited<ReturnType<typeof startSession>> | undefined;
  for await (const line of createInterface({ input: socket })) {
    if (answer) socket.write(`${JSON.stringify(await answer(JSON.parse(line)))}\n`);
    else answer = await startSession(JSON.parse(line));
  }
}

serve(process.argv[2] ?? '')
  .catch((error) => console.error(error.message))
  .finally(() => process.exit(1));
