import { UsageError } from '../../lib/errors.ts';
import { count } from '../../lib/text.ts';
import { dollars } from '../../machines/ledger.ts';
import { compare, describeComparison } from '../../projections/backtest/compare.ts';
import { type Backtest, type BacktestTicket, isProven } from '../../projections/backtest/record.ts';
import { costOf, headline, summarize } from '../../projections/backtest/summary.ts';
import { dateText, figureText } from '../../projections/kpi/figure.ts';
import type { BacktestRequest, Plan } from '../../service/backtest/plan.ts';
import { runBacktest } from '../../service/backtest/run.ts';
import { comparisonOf, reportPath, requireBacktest, saveComparison } from '../../service/backtest/store.ts';
import { exit } from '../../service/exit.ts';
import { type GlobalOptions, openProject, type Project } from '../../service/project.ts';
import { Progress } from '../progress.ts';
import { confirm } from '../questions.ts';
import { fitted, print, printable } from '../terminal.ts';

type Options = GlobalOptions & Omit<BacktestRequest, 'names'> & { yes?: boolean; dryRun?: boolean; compare?: string[] };

const say = (message: string) => void process.stderr.write(`${printable(message)}\n`);

function listed({ tickets }: Backtest, describe: (ticket: BacktestTicket) => string) {
  const width = Math.max(...tickets.map(({ ticket }) => fitted(ticket.key, 30).length));
  return tickets.map((one) => `  ${fitted(one.ticket.key, 30).padEnd(width)}  ${describe(one)}`);
}

function describePlan({ backtest, isResumed, capUsd, mostUsd }: Plan) {
  const { id, tickets, skipped, warnings } = backtest;
  const done = tickets.filter(({ grades }) => grades).length;
  return [
    isResumed
      ? `Backtest ${id} goes on, with ${done} of ${count(tickets.length, 'ticket')} done and ${dollars(costOf(tickets))} spent:`
      : `Found ${count(tickets.length, 'ticket')} that people have fixed:`,
    ...listed(
      backtest,
      ({ ticket, fix, fixedAt }) => `${dateText(fixedAt)}  ${fix.slice(0, 7)}  ${fitted(ticket.title, 60)}`,
    ),
    ...skipped.map(({ key, reason }) => `Left out: ${key}. ${reason}`),
    ...warnings,
    `This can cost at most ${dollars(mostUsd)}${isResumed ? ' more' : ''}. The backtest's cap is ${dollars(capUsd)}.`,
  ].join('\n');
}

function describeGrades(one: BacktestTicket) {
  const { grades, costUsd } = one;
  const cost = dollars(costUsd).padStart(7);
  if (!grades) return `${cost}  not finished`;
  if (!isProven(one))
    return `${cost}  ${grades.lostAt ? `lost at ${grades.lostAt}` : 'counted apart'}: ${fitted(grades.reason, 90)}`;
  const clause = (value: boolean | null, what: string) => (value === null ? [] : `${what}: ${value ? 'yes' : 'NO'}`);
  const clauses = [
    clause(grades.specPassesOnRealFix.value, 'spec passes on the real fix'),
    clause(grades.realTestsPass.value, 'its tests pass on ours'),
    clause(grades.sameFiles.value, 'same files'),
  ];
  return `${cost}  ${['proven', ...clauses.flat()].join('; ')}`;
}

function ticketJson(one: BacktestTicket) {
  const { ticket, base, fix, costUsd, grades } = one;
  const counted = grades?.outcome === 'unrunnable' ? null : grades;
  return {
    ...{ key: ticket.key, title: ticket.title, base, fixedBy: fix },
    ...{ outcome: grades?.outcome ?? null, reason: grades?.reason ?? null, lostAt: grades?.lostAt ?? null },
    reproduced: counted?.reproduced ?? null,
    specPassesOnRealFix: counted?.specPassesOnRealFix.value ?? null,
    proven: counted ? isProven(one) : null,
    realTestsPass: counted?.realTestsPass.value ?? null,
    sameFiles: counted?.sameFiles.value ?? null,
    minutes: counted?.minutes ?? null,
    costUsd,
  };
}

async function compareTwo(project: Project, numbers: string[], { json }: Options) {
  if (numbers.length !== 2 || !numbers.every((word) => /^\d+$/.test(word)))
    throw new UsageError('--compare takes the numbers of two backtests, the earlier first, such as --compare 1 2.');
  const [before, after] = [
    await requireBacktest(project, Number(numbers[0])),
    await requireBacktest(project, Number(numbers[1])),
  ];
  const comparison = compare(before, after);
  if (!comparison) {
    throw new UsageError(
      `Backtests ${before.id} and ${after.id} have graded no ticket in common. Run \`issue-fixer backtest --against ${before.id}\`.`,
    );
  }
  const report = await saveComparison(project, after, comparison);
  await print(
    json ? JSON.stringify({ comparison, report }) : printable(`${describeComparison(comparison)}\nReport: ${report}`),
  );
  return exit.done;
}

export async function backtest(names: string[], options: Options) {
  const project = await openProject(options);
  if (options.compare) return compareTwo(project, [...options.compare, ...names], options);

  const { backtest, hasRun, blocker, capUsd, mostUsd } = await runBacktest(
    project,
    { ...options, names },
    {
      say,
      showProgress: (board, ids, live) => new Progress(board, ids, live),
      async confirm(plan) {
        say(describePlan(plan));
        if (options.dryRun) return false;
        return options.yes || !process.stdin.isTTY || confirm('Run it?');
      },
    },
  );
  const [summary, comparison] = [summarize(backtest), await comparisonOf(project, backtest)];
  const report = hasRun ? reportPath(project, backtest.id) : null;
  if (options.json) {
    const { id, tickets, skipped } = backtest;
    await print(
      JSON.stringify({ id, tickets: tickets.map(ticketJson), summary, skipped, comparison, capUsd, mostUsd, report }),
    );
  } else if (hasRun) {
    const figures = [...Object.values(summary.rates), summary.costPerProvenFix, summary.medianMinutes];
    const lines = [
      ...['', ...listed(backtest, describeGrades), '', headline(backtest)],
      ...figures.filter(({ value }) => value !== null).map((figure) => `  ${figure.title}: ${figureText(figure)}`),
      ...(comparison ? ['', describeComparison(comparison)] : []),
      `\nReport: ${report}`,
    ];
    await print(printable(lines.join('\n')));
  }

  if (!hasRun) {
    say('Nothing was run.');
    return options.dryRun ? exit.done : exit.notDone;
  }
  if (backtest.finishedAt !== null) return exit.done;
  if (blocker?.key === 'budget')
    say(`The cap of ${dollars(capUsd)} is spent. Raise it with --cap or caps.backtestUsd.`);
  else if (blocker) say(blocker.reason);
  say('The same command goes on from here.');
  return blocker?.key === 'breaker' ? exit.breakerOpen : exit.notDone;
}
