// Runs inside a sandbox, mounted as a single file. Starts an app's services in order, and then its last command.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { answerQuestions, type Inspection } from './inspector.ts';

export interface Service {
  /** Put before each line that it prints. */
  name: string;
  /** A shell command. */
  run: string;
  /** Given to it as `$PORT`. What follows starts once it listens there. */
  port?: number;
  /** A shell command that must succeed as well before what follows starts. */
  ready?: string;
  /** For a database, whose data is whole only if it has been stopped in this way. */
  stopSignal?: NodeJS.Signals;
}

export interface Plan {
  services: Service[];
  /** A shell command. Its end is the end of all. */
  last: string;
  /** What a service prints is shown only if it fails, since the output of `last` is read and compared. */
  isQuiet: boolean;
  inspection?: Inspection;
}

const pollMs = 20;
const heldLinesMax = 20;
const { services, last, isQuiet, inspection }: Plan = JSON.parse(process.argv[2] ?? '');

const listensOn = (port: number, host: string) =>
  new Promise<boolean>((resolve) => {
    const socket = connect({ port, host }).on('error', () => resolve(false));
    socket.on('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });

const waitForExit = async (child: ChildProcess): Promise<number> => (await once(child, 'exit'))[0] ?? 1;

async function isReady({ port, ready }: Service) {
  if (port && !(await listensOn(port, '127.0.0.1')) && !(await listensOn(port, '::1'))) return false;
  return !ready || (await waitForExit(spawn('/bin/sh', ['-c', ready], { stdio: 'ignore' }))) === 0;
}

async function start(service: Service) {
  const { name, run, port } = service;
  let status = 0;
  let held: string[] = [];
  const print = (line: string) => console.error(`[${name}] ${line}`);
  function say(line: string) {
    if (isQuiet && status === 0) held = [...held, line].slice(-heldLinesMax);
    else for (const each of [...held.splice(0), line]) print(each);
  }
  const env = { ...process.env, PORT: port?.toString() };
  const child = spawn('/bin/sh', ['-c', run], { env, stdio: ['pipe', 'pipe', 'pipe'] });
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', say);
  const ended = waitForExit(child);
  // Once it has been ready, its end may be the very bug, so the rest goes on.
  void ended.then((code) => {
    status = code;
    if (code !== 0) say(`It exited with status ${code}.`);
  });
  if (port) say(`Waiting for it to listen on $PORT (${port}).`);
  while (!(await isReady(service))) {
    const failure = status;
    await sleep(pollMs);
    if (failure !== 0) process.exit(failure);
  }
  if (port) say('It listens.');
  return { ...service, child, ended };
}

const started = [];
for (const service of services) started.push(await start(service));
const main = spawn('/bin/sh', ['-c', last], { stdio: 'inherit' });
if (inspection && main.pid) answerQuestions(inspection, main.pid);
let status = await waitForExit(main);
for (const { child, stopSignal, ended } of started) {
  if (!stopSignal) continue;
  child.kill(stopSignal);
  status ||= await ended;
}
process.exit(status);
