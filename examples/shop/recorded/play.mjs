// A `command` agent that plays recorded answers: it calls no model, and knows only the ticket cart-total.
// A model wrote the answers ahead of time, for this example. The fix of round 1 is wrong on purpose.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const { ISSUE_FIXER_TICKET: ticket, ISSUE_FIXER_PHASE: phase, ISSUE_FIXER_ROUND: round } = process.env;
const answer = fileURLToPath(new URL(`round-${round}/${phase}`, import.meta.url));

// `issue-fixer doctor` asks only for a sign of life.
if (ticket === 'doctor') {
  console.log('PHASE_COMPLETE');
  process.exit(0);
}

if (ticket !== 'cart-total' || !existsSync(answer)) {
  console.error(`No answer is recorded for ${phase} in round ${round} of ${ticket}. Use a model: npm start -- --live`);
  process.exit(1);
}

if (phase === 'fix') execFileSync('git', ['apply', `${answer}.patch`]);
cpSync(answer, process.env.ISSUE_FIXER_OUTPUT, { recursive: true });
console.log(`Played the recorded answer for ${phase}, round ${round}.\nPHASE_COMPLETE`);
