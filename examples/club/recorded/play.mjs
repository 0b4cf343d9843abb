// A `command` agent that plays recorded answers: it calls no model, and knows only this example's five tickets.
// A model wrote the answers ahead of time, for this example.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const { ISSUE_FIXER_TICKET: ticket, ISSUE_FIXER_PHASE: phase, ISSUE_FIXER_OUTPUT: output } = process.env;
const recorded = (name) => join(import.meta.dirname, ticket, name);

// `issue-fixer doctor` asks only for a sign of life.
if (ticket === 'doctor') {
  console.log('PHASE_COMPLETE');
  process.exit(0);
}

const answer = existsSync(recorded('answers.json')) && JSON.parse(readFileSync(recorded('answers.json')))[phase];
if (!answer) {
  console.error(`No answer is recorded for ${phase} of ${ticket}. To use a model, take \`agent\` out of the settings.`);
  process.exit(1);
}

const spec = { reproduce: 'repro.spec.ts', challenge: 'challenge.spec.ts' }[phase];
if (spec) copyFileSync(recorded(spec), join(output, spec));
if (phase === 'fix') execFileSync('git', ['apply', recorded('fix.patch')]);
writeFileSync(join(output, 'result.json'), JSON.stringify(answer));
console.log(`Played the recorded answer for ${phase}.\nPHASE_COMPLETE`);
