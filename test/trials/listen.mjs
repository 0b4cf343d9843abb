// Holds the phases of any project whose agent is relay.mjs, such as a backtest's, until they are answered with phase.mjs.
import { mkdirSync } from 'node:fs';
import { here } from './cases.mjs';
import { openDesk } from './desk.mjs';
import { trialFolder } from './places.mjs';
import { openSwitchboard } from './switchboard.mjs';

if (!process.env.TRIALS_RECORDED) throw new Error("Set TRIALS_RECORDED, so that no other app's code is recorded here.");
mkdirSync(trialFolder, { recursive: true, mode: 0o700 });
const desk = await openDesk();
const { port } = await openSwitchboard(desk.add);
console.log(`agent: { kind: command, command: [node, ${here('relay.mjs')}, "${port}"], hosts: ["127.0.0.1:${port}"] }`);
