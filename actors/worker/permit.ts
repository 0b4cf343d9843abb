import type { Caps } from '../../events/limits.ts';
import { limits } from '../../events/limits.ts';
import type { Need, Request } from '../../events/resources.ts';
import { grantOf, spentCap } from '../../machines/budget.ts';
import { attemptId, type IssueContext } from '../../machines/issue-context.ts';
import { refusalOf, usdLeft } from '../../machines/ledger.ts';
import { shared } from '../../machines/machines.ts';
import { isModelPhase } from '../../machines/phases.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { StepName } from './job.ts';

/** Leave from the ledger to run one step. */
export interface Permit {
  kind: 'granted';
  budgetUsd: number;
  /** The daily or monthly cap made the budget smaller than the ticket's own caps would have. */
  rationed: boolean;
  costUsd(): number;
  meter(usd: number): void;
  settle(returned?: 'allowance' | 'attempt'): Promise<void>;
}

export type Answer = Permit | { kind: 'refused'; reason: string } | { kind: 'later' };

const writes: Partial<Record<StepName, Need>> = {
  collect: 'write',
  publish: 'write',
  rollback: 'closing write',
  announce: 'closing write',
};

const free: Permit = {
  kind: 'granted',
  budgetUsd: 0,
  rationed: false,
  costUsd: () => 0,
  meter() {},
  async settle() {},
};

interface Asking {
  id: string;
  name: StepName;
  context: IssueContext;
  caps: Caps;
  deadline: number;
}

/** Reserves a step's attempt, its agent run with the dollars for it, or its outside write. No answer means no. */
export async function askPermit(runtime: Runtime, { id, name, context, caps, deadline }: Asking): Promise<Answer> {
  const need = isModelPhase(name) ? 'run' : writes[name];
  if (!need) return free;
  const { step, generation, bounds } = context;
  const { ticketUsd, agentRuns, dayUsd, monthUsd } = caps;
  const ticketCaps = { ticketUsd, agentRuns, writes: caps.writes, attempts: bounds.attemptsMax };
  const request: Request = { step, generation, attempt: attemptId(context), need, caps: ticketCaps };
  const run = { ticket: id, step };

  let [wantedUsd, budgetUsd] = [0, 0];
  if (need === 'run') {
    const ledger = (await runtime.load('ledger', id)).context;
    const reason = refusalOf(ledger, request);
    if (reason) return { kind: 'refused', reason };
    wantedUsd = Math.min(caps.runUsd, usdLeft(ledger, request));
    // A run that is ended at its deadline reports its last dollars a little later.
    const wish = { ...run, usd: wantedUsd, until: deadline + limits.ownerSilenceMs, caps: { dayUsd, monthUsd } };
    const budget = (await runtime.send('budget', shared, { type: 'reserved', ...wish })).context;
    budgetUsd = grantOf(budget, run)?.usd ?? 0;
    if (budgetUsd === 0) {
      const spent = spentCap(budget, caps, runtime.clock.now());
      if (spent) await runtime.send('breaker', shared, { type: 'held', key: 'budget', ...spent });
      return { kind: 'later' };
    }
  }

  const ledger = (await runtime.send('ledger', id, { type: 'reserved', ...request })).context;
  if (!(step in ledger.open)) {
    if (need === 'run') await runtime.send('budget', shared, { type: 'settled', ...run, usd: 0 });
    return { kind: 'refused', reason: refusalOf(ledger, request) ?? 'The ledger refused this step.' };
  }

  let [usd, recordedUsd] = [0, 0];
  return {
    kind: 'granted',
    budgetUsd,
    rationed: budgetUsd < wantedUsd,
    costUsd: () => usd,
    meter(soFar) {
      usd = Math.max(usd, soFar);
      if (usd === 0 || (recordedUsd > 0 && usd - recordedUsd < limits.meterStepUsd)) return;
      recordedUsd = usd;
      // Settling records the whole cost again, so a reading that is lost here matters only after a crash.
      void Promise.allSettled([
        runtime.send('ledger', id, { type: 'metered', step, usd }),
        runtime.send('budget', shared, { type: 'metered', ...run, usd }),
      ]);
    },
    async settle(returned) {
      await Promise.all([
        runtime.send('ledger', id, { type: 'settled', step, usd, returned }),
        need === 'run' && runtime.send('budget', shared, { type: 'settled', ...run, usd }),
      ]);
    },
  };
}
