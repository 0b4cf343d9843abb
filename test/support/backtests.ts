import type { Backtest } from '../../projections/backtest/record.ts';

const answer = (value: boolean | null) => ({ value, reason: '' });

/** A finished backtest with a ticket for each letter: P is proven, L is lost, U is unrunnable and ? is unfinished. */
export function backtestOf(letters: string, more: Partial<Backtest> = {}, costUsd = 2): Backtest {
  const tickets = [...letters].map((letter, index) => {
    const key = `WEB-${index + 1}`;
    const isProven = letter === 'P';
    const grades = {
      outcome: { P: 'published', L: 'unfixed', U: 'unrunnable' }[letter],
      ...{ reason: '', lostAt: letter === 'L' ? 'validate' : null, reproduced: letter !== 'U', minutes: index + 1 },
      ...{ specPassesOnRealFix: answer(true), realTestsPass: answer(null), sameFiles: answer(isProven || null) },
      ...{ ours: null, real: null },
    };
    return {
      ticket: {
        ...{ source: 'jira', id: key, key, title: 'A bug', location: '', priority: 3, createdAt: 0 },
        ...{ status: 'open', revision: '', lastReply: null },
      },
      ...{ base: `base${index}`, fix: `fix${index}`, fixedAt: 0, files: [] },
      ...{ costUsd: letter === 'U' ? 0 : costUsd, grades: letter === '?' ? null : grades },
    };
  });
  const setup = { agent: 'claude' };
  return {
    id: 1,
    startedAt: 0,
    finishedAt: 1,
    request: '',
    setup,
    warnings: [],
    against: null,
    skipped: [],
    tickets,
    ...more,
  };
}
