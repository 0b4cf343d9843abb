import type { Caps } from '../../events/limits.ts';
import { exactly } from '../../machines/ledger.ts';
import { shared } from '../../machines/machines.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** The caps under which a backtest's own log spends `capUsd` in all. Its budget starts anew each month, and the cap does not. */
export function cappedAt({ log, clock }: Runtime, caps: Caps, capUsd: number) {
  const spentByMonth = new Map<string, number>();
  let after = 0;
  return async (): Promise<Caps> => {
    await log.read({ of: { actor: 'budget', id: shared }, after }, (entry) => {
      if (entry.actor !== 'budget' || entry.seq <= after) return;
      after = entry.seq;
      spentByMonth.set(entry.context.day.slice(0, 7), entry.context.monthUsd);
    });
    const month = new Date(clock.now()).toISOString().slice(0, 7);
    const earlier = [...spentByMonth].reduce((sum, [its, usd]) => sum + (its < month ? usd : 0), 0);
    return { ...caps, dayUsd: capUsd, monthUsd: Math.max(0, exactly(capUsd - earlier)) };
  };
}
