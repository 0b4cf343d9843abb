import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse, stringify } from 'yaml';
import { here, studioVariables } from './cases.mjs';
import { source } from './source.mjs';

const { gitIn, phaseNames, realBug, writeFiles } = source;

/** A phase may wait long for someone to take it up, and many cases share the machine. */
const phaseMinutes = 6 * 60;

/** The tickets lie beside the repository, so that no agent reads another case's ticket in its checkout. */
async function make(folder, name) {
  const repository = join(folder, 'repository');
  if (name === 'studio') {
    const filter = (path) => basename(path) !== 'node_modules';
    cpSync(here('..', '..', 'examples', 'studio'), repository, { recursive: true, filter });
    renameSync(join(repository, 'tickets'), join(folder, 'tickets'));
  } else {
    const { files, serve, ticket } = realBug(name);
    const apps = [{ name: 'page', links: ['https://staging.example.test/'], serve }];
    writeFiles(repository, { ...files, 'issue-fixer.yaml': stringify({ apps }) });
    writeFiles(folder, { [`tickets/${name}.md`]: ticket });
  }
  gitIn(repository, 'init', '--quiet', '--initial-branch=main');
  gitIn(repository, 'add', '--all');
  gitIn(repository, 'commit', '--quiet', '--message', 'Start the project');
}

/** One repository of a trial, with its tickets and its state. It is made if it is not there yet. */
export async function openProject(trialFolder, name) {
  const folder = join(trialFolder, name);
  if (!existsSync(folder)) {
    const unfinished = `${folder}.new`;
    rmSync(unfinished, { recursive: true, force: true });
    await make(unfinished, name);
    renameSync(unfinished, folder);
  }
  const repository = join(folder, 'repository');
  const config = parse(readFileSync(join(repository, 'issue-fixer.yaml'), 'utf8'));
  const configPath = join(folder, 'trial.yaml');

  /** Runs the built command line, and gives what it printed. */
  async function run(args, signal) {
    const { PATH, NODE_EXTRA_CA_CERTS } = process.env;
    const state = { HOME: join(folder, 'home'), ISSUE_FIXER_HOME: join(folder, 'state') };
    const child = spawn(process.execPath, [here('../../dist/cli/main.js'), ...args, '--json', '--config', configPath], {
      cwd: repository,
      env: { PATH, NODE_EXTRA_CA_CERTS, ...state, ...studioVariables },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    signal?.addEventListener('abort', () => child.kill());
    const [printed] = await Promise.all([text(child.stdout), once(child, 'close')]);
    if (!printed && !signal?.aborted) throw new Error(`issue-fixer ${args[0]} failed in ${repository}.`);
    return printed;
  }

  return {
    folder,
    repository,
    config,
    tickets: async () => JSON.parse(await run(['status'])).tickets,
    /** Takes the cases as far as they go, with the relay on `port` as the agent. */
    async fix(cases, { port, slots, signal }) {
      const agent = { kind: 'command', command: ['node', here('relay.mjs'), port], hosts: [`127.0.0.1:${port}`] };
      const minutes = Object.fromEntries(phaseNames.map((phase) => [phase, phaseMinutes]));
      const tracker = { kind: 'folder', path: join(folder, 'tickets') };
      writeFileSync(
        configPath,
        stringify({ ...config, agent, minutes, tracker, slots: Math.min(slots, cases.length) }),
      );
      const printed = await run(['fix', ...cases.map((each) => join(tracker.path, `${each.name}.md`))], signal);
      return printed
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
  };
}
