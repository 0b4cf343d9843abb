import type { BreakerContext } from '../../machines/breaker.ts';
import { shared } from '../../machines/machines.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** Gives back the attempts that a reset owes, once per ticket. Safe to repeat after a crash at any point. */
export async function forgiveStreak(runtime: Runtime, { owed, resets }: BreakerContext) {
  for (const [ticket, attempts] of Object.entries(owed)) {
    const ledger = await runtime.send('ledger', ticket, { type: 'forgiven', attempts, reset: resets });
    const attempt = attempts.at(-1);
    if (attempt && ledger.context.forgivenBy === resets)
      await runtime.send('issue', ticket, { type: 'revived', attempt });
    await runtime.send('breaker', shared, { type: 'forgiven', ticket });
  }
}
