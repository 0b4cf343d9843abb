import { auditorMachine } from './auditor.ts';
import { breakerMachine } from './breaker.ts';
import { budgetMachine } from './budget.ts';
import { issueMachine } from './issue.ts';
import { ledgerMachine } from './ledger.ts';
import { outcomeMachine } from './outcome.ts';
import { slotsMachine } from './slots.ts';

/** Every kind of actor, by the name that it has in the log. */
export const machines = {
  issue: issueMachine,
  ledger: ledgerMachine,
  budget: budgetMachine,
  breaker: breakerMachine,
  slots: slotsMachine,
  outcome: outcomeMachine,
  auditor: auditorMachine,
};

export type Machines = typeof machines;

/** The id of the actors of which there is one. */
export const shared = 'shared';
