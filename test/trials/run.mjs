// Takes cases through the built product, and holds each model phase until someone answers it with phase.mjs.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { byProject, casesNamed } from './cases.mjs';
import { openDesk } from './desk.mjs';
import { trialFolder } from './places.mjs';
import { openProject } from './project.mjs';
import { answersOf, forget, hashOf, play, recordOutcome } from './recording.mjs';
import { openSwitchboard } from './switchboard.mjs';

const startMark = (name) => join(trialFolder, 'started', name);

/** A case that is new to this trial starts a new recording. */
function start(cases) {
  for (const { name, after } of cases) {
    if (after && !existsSync(startMark(after))) throw new Error(`${name} makes sense only after ${after}. Name both.`);
    if (existsSync(startMark(name))) continue;
    forget(name);
    writeFileSync(startMark(name), '');
  }
}

async function runTrial(cases, slots, desk) {
  start(cases);
  // A stop can come between an answer and the end of its phase. The product then asks the same again.
  const lastAnswers = new Map(cases.map(({ name }) => [name, answersOf(name).at(-1)]));
  const switchboard = await openSwitchboard((phase) => {
    const last = lastAnswers.get(phase.ticket);
    lastAnswers.delete(phase.ticket);
    if (last?.promptSha256 !== hashOf(phase.prompt) || last.round !== phase.round) desk.add(phase);
    else play(phase, last).catch(() => desk.add(phase));
  });
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stopping.abort());

  async function work([name, own]) {
    const project = await openProject(trialFolder, name);
    if (stopping.signal.aborted) return;
    for (const ticket of await project.fix(own, { port: switchboard.port, slots, signal: stopping.signal })) {
      if (ticket.outcome) recordOutcome(ticket);
      console.log(`${ticket.key} ${ticket.outcome ?? 'unfinished'}: ${ticket.reason}`);
    }
  }
  await Promise.all(byProject(cases).map((project) => work(project).catch(complain)));
  switchboard.close();
}

function complain(error) {
  console.error(error.message);
  process.exitCode = 1;
}

try {
  const options = { slots: { type: 'string', default: '4' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const cases = casesNamed(positionals);
  mkdirSync(startMark(''), { recursive: true, mode: 0o700 });
  const desk = await openDesk();
  await runTrial(cases, Number(values.slots), desk).finally(desk.close);
} catch (error) {
  complain(error);
}
