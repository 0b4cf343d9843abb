// A `command` agent that decides nothing: it hands its prompt to the switchboard, and does as it is told from there.
// It is mounted in the sandbox as a single file, so it imports only from Node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, open, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const scriptMinutesMax = 9;
const { ISSUE_FIXER_TICKET: ticket, ISSUE_FIXER_PHASE: name, ISSUE_FIXER_ROUND: round } = process.env;
const output = process.env.ISSUE_FIXER_OUTPUT;

const actions = {
  /** The output goes to a file, since a pipe would stay open for as long as anything runs in the background. */
  async sh(script) {
    const folder = await mkdtemp(join(tmpdir(), 'script-'));
    const [source, log] = [join(folder, 'script'), join(folder, 'log')];
    await writeFile(source, script);
    const file = await open(log, 'a');
    const child = spawn('bash', [source], { stdio: ['ignore', file.fd, file.fd], detached: true });
    const timer = setTimeout(() => {
      process.kill(-child.pid, 'SIGKILL');
      file.write(`\nStopped after ${scriptMinutesMax} minutes.\n`);
    }, scriptMinutesMax * 60_000);
    const [status] = await once(child, 'exit').finally(() => clearTimeout(timer));
    await file.close();
    const printed = await readFile(log, 'base64');
    await rm(folder, { recursive: true, force: true });
    return { status: status ?? 1, printed };
  },

  read: (path) =>
    readFile(
      path.replace(/^\$(ISSUE_FIXER_\w+)/, (_, variable) => process.env[variable]),
      'base64',
    ),

  async outputs() {
    const files = (await readdir(output, { withFileTypes: true })).filter((entry) => entry.isFile());
    const read = async (file) => [file.name, await readFile(join(output, file.name), 'base64')];
    return Object.fromEntries(await Promise.all(files.map(read)));
  },

  finish: () => process.stdout.write('PHASE_COMPLETE\n', () => process.exit(0)),
};

const prompt = await text(process.stdin);
const socket = connect(Number(process.argv[2]), '127.0.0.1');
const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
send({ ticket, name, round: Number(round), prompt });
// So that nothing on the way takes a long wait for a dead connection.
setInterval(() => send({}), 20_000);

createInterface({ input: socket })
  .on('close', () => process.exit(1))
  .on('line', async (line) => {
    const { call, action, argument } = JSON.parse(line);
    try {
      send({ call, value: await actions[action](argument) });
    } catch (error) {
      send({ call, error: error.message });
    }
  });
