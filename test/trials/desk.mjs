import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { basename, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { controlSocket, trialFolder } from './places.mjs';
import { recordAnswer } from './recording.mjs';

async function claimSocket() {
  const probe = connect(controlSocket);
  const isTaken = await once(probe, 'connect').then(
    () => true,
    () => false,
  );
  probe.destroy();
  if (isTaken)
    throw new Error(`A trial is running in ${trialFolder}. Stop it, or set TRIALS_FOLDER to another folder.`);
  rmSync(controlSocket, { force: true });
}

/** Holds the phases that wait for an answer, and serves `phase.mjs`. */
export async function openDesk() {
  const waiting = new Map();
  const announced = new Set();
  const arrivals = new EventEmitter();
  const lineOf = (id) => {
    const { ticket, name, round } = waiting.get(id);
    return `${id} ${ticket} ${name} ${round}`;
  };
  function phaseOf(id) {
    if (!waiting.has(id)) throw new Error(`No phase ${id} is waiting. It may have ended.`);
    return waiting.get(id);
  }

  const commands = {
    waiting: () => [...waiting.keys()].map(lineOf),
    async next({ seconds }, callerLeft) {
      const fresh = () => [...waiting.keys()].filter((id) => !announced.has(id));
      if (fresh().length === 0) {
        await once(arrivals, 'phase', { signal: AbortSignal.timeout(seconds * 1000) }).catch(() => {});
      }
      const ids = callerLeft() ? [] : fresh();
      for (const id of ids) announced.add(id);
      return ids.map(lineOf);
    },
    prompt: ({ id }) => phaseOf(id).prompt,
    sh: ({ id, script }) => phaseOf(id).sh(script),
    async get({ id, path }) {
      const content = await phaseOf(id).read(path);
      const folder = join(trialFolder, 'copies', id, randomBytes(2).toString('hex'));
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, basename(path)), content, 'base64');
      return join(folder, basename(path));
    },
    async done({ id }) {
      const outputs = await phaseOf(id).outputs();
      if (!('result.json' in outputs))
        throw new Error('There is no result.json in $ISSUE_FIXER_OUTPUT. Write it first.');
      const phase = phaseOf(id);
      waiting.delete(id);
      await recordAnswer(phase, outputs).finally(phase.finish);
      return 'PHASE_COMPLETE';
    },
  };

  const server = createServer(async (request, response) => {
    try {
      const { command, ...values } = await json(request);
      response.end(JSON.stringify({ value: await commands[command](values, () => response.destroyed) }));
    } catch (error) {
      response.end(JSON.stringify({ error: error.message }));
    }
  });
  await claimSocket();
  await once(server.listen(controlSocket), 'listening');

  return {
    add(phase) {
      const id = randomBytes(3).toString('hex');
      waiting.set(id, phase);
      phase.ended.then(() => waiting.delete(id));
      arrivals.emit('phase');
    },
    close: () => server.close().closeAllConnections(),
  };
}
