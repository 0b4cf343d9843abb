import type { Forge } from '../../adapters/forges/forge.ts';
import type { Checkout, Slot } from '../../apps/workspace/slot.ts';
import type { AuditResult } from '../../events/audit.ts';
import type { Caps } from '../../events/limits.ts';
import type { Repository } from '../../lib/git/repository.ts';
import type { AuditorContext } from '../../machines/auditor/context.ts';
import type { Report } from '../../projections/audit/report.ts';
import type { Comparison } from '../../projections/backtest/compare.ts';
import type { KpiSettings } from '../../projections/kpi/kpis.ts';
import type { AgentRunner } from '../agent/runner.ts';
import type { Rules, Settings } from '../settings.ts';
import type { RunnerDeps } from '../steps/runner.ts';
import type { Job } from '../steps/step.ts';

/** The repository that proposals are made in: the one with the team's prompts and configuration, or a fork of ours. */
export interface Home {
  forge: Forge;
  repository: Repository;
  baseBranch: string;
}

export interface ImproveSettings extends Pick<Rules, 'author'>, Pick<Settings, 'secrets'> {
  /** A shell command. Exit status 0 lets a change through. */
  gate: string;
  /** Globs of what may change. */
  paths: string[];
  /** The configuration's path in that repository. */
  configuration: string;
  slot(): Promise<Slot>;
}

/** What the auditor works with. */
export interface AuditorDeps extends RunnerDeps {
  /** These deps as the configuration now has them. Asked before each step, when the last one has ended. */
  current(): Promise<AuditorDeps>;
  /** False once shadow mode has been turned on. */
  mayWrite(): Promise<boolean>;
  caps: Caps;
  kpi: KpiSettings;
  tablesPath: string;
  reportsFolder: string;
  /** Throws `UsageError` where there is no model to be had. */
  agent(): Promise<AgentRunner>;
  /** Where the agent starts in a step that has no checkout of its own. Null for an empty folder. */
  agentCheckout(signal: AbortSignal): Promise<Checkout | null>;
  home(): Promise<Home>;
  improve: ImproveSettings | null;
  /** Of the latest two backtests that were compared. */
  latestComparison(): Promise<Comparison | null>;
  render(report: Report): { html: string; md: string };
}

export type AuditorJob = Job<AuditorContext>;

export type Performer = (deps: AuditorDeps, job: AuditorJob) => Promise<AuditResult>;
