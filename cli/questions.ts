import { createInterface } from 'node:readline/promises';
import { isWebLink } from '../adapters/trackers/links.ts';
import { UsageError } from '../lib/errors.ts';
import type { FoundApp } from '../service/init/apps.ts';
import type { Survey } from '../service/init/survey.ts';
import { printable } from './terminal.ts';

type Ask = (question: string) => Promise<string>;

async function askAbout(app: FoundApp, ask: Ask): Promise<FoundApp> {
  const serve = app.framework ? '' : await ask(`Which command serves ${app.name} on $PORT? [${app.serve}]`);
  let link = await ask(`Where do testers see ${app.name}? Its staging link, or Enter for none:`);
  while (link && !isWebLink(link)) link = await ask('Give a link that starts with https://, or press Enter:');
  return { ...app, serve: serve || app.serve, links: link ? [link] : [] };
}

async function withTerminal<Result>(use: (ask: Ask) => Promise<Result>) {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new AbortController();
  terminal.on('close', () => closed.abort());
  const ask: Ask = (question) =>
    terminal.question(`${printable(question)} `, closed).then(
      (answer) => answer.trim(),
      () => Promise.reject(new UsageError('Stopped. Nothing was written.')),
    );
  return use(ask).finally(() => terminal.close());
}

const accepts = async (ask: Ask, offer: { question: string } | null) =>
  !!offer && /^y(es)?$/i.test(await ask(`${offer.question} [y/N]`));

/** Asks for what the repository does not say. */
export const askPerson = (found: Survey) =>
  withTerminal(async (ask): Promise<Survey> => {
    const apps: FoundApp[] = [];
    for (const app of found.apps) apps.push(await askAbout(app, ask));
    const usesForge = await accepts(ask, found.forge);
    return { ...found, apps, usesForge, usesTracker: usesForge && (await accepts(ask, found.tracker)) };
  });

/** Anything but a yes, such as Ctrl-C or a closed terminal, is a no. */
export const confirm = (question: string) => withTerminal((ask) => accepts(ask, { question })).catch(() => false);
