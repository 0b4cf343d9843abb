import { summaryOf } from '../../actors/auditor/summary.ts';
import { UsageError } from '../../lib/errors.ts';
import { isImproving } from '../../machines/auditor/machine.ts';
import { shared } from '../../machines/machines.ts';
import { describeComparison } from '../../projections/backtest/compare.ts';
import type { GlobalOptions } from '../../service/project.ts';
import { print, printable } from '../terminal.ts';
import { exitFor, waitText, withAuditor } from './audit.ts';

export const improve = (options: GlobalOptions) =>
  withAuditor(options, async (deps, run) => {
    if (!deps.improve) {
      throw new UsageError(
        'The configuration has no `improve`. Set `improve.gate` to a command that a change must pass: see docs/reference/figures.md.',
      );
    }
    if (!(await deps.runtime.load('auditor', shared)).context.published) {
      throw new UsageError('No audit has been published, so there is no roadmap. Run `issue-fixer audit` first.');
    }
    const { wait, ...auditor } = await run('improve');
    const { improvement, dropped, reason } = auditor.context;
    // After a later audit that was blocked, these describe that audit.
    const isCurrent = isImproving(auditor.state) || auditor.state === 'proposed' || auditor.state === 'unchanged';
    const { publication, committed } = improvement;
    const comparison = await deps.latestComparison();
    const result = {
      audit: improvement.cycle,
      branch: publication?.branch ?? null,
      pullRequest: publication?.pullRequest?.url ?? null,
      implemented: committed,
      leftOut: isCurrent ? dropped : {},
      reason: wait?.reason ?? (isCurrent ? reason : null),
      ...(comparison && { comparison }),
    };
    const text = wait ? waitText(wait, 'improve') : summaryOf(deps, auditor, 'improve');
    const cited = comparison ? `\n\nThe latest backtests: ${describeComparison(comparison)}` : '';
    await print(options.json ? JSON.stringify(result) : printable(text + cited));
    return exitFor(wait, !!publication || (!reason && Object.keys(dropped).length === 0));
  });
