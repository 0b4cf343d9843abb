import type { Runtime } from '../../actors/runtime/runtime.ts';
import type { ArtifactStore } from '../../events/artifacts.ts';
import type { Caps } from '../../events/limits.ts';
import type { LiveSteps } from '../../events/live.ts';
import type { AuditorContext } from '../../machines/auditor/context.ts';
import type { Backtest } from '../../projections/backtest/record.ts';
import type { Board } from '../../projections/board.ts';
import type { KpiSettings } from '../../projections/kpi/kpis.ts';
import type { Query } from '../../projections/kpi/tables.ts';

/** All that the dashboard is given. It keeps nothing that these could not give again. */
export interface Sources {
  runtime: Runtime;
  artifactStore: ArtifactStore;
  liveSteps: LiveSteps;
  board(): Promise<Board>;
  /** The names of those that answer now. */
  liveWorkers(): Promise<string[]>;
  withFigures<Result>(use: (query: Query, settings: KpiSettings) => Promise<Result>): Promise<Result>;
  /** The report, as a page, of an audit that has not got that far. `reason` says why sections have no text. */
  draftAudit(context: AuditorContext, reason: string): Promise<string>;
  /** Newest first. */
  listBacktests(): Promise<Backtest[]>;
  readBacktestReport(id: number): Promise<Buffer | null>;
  /** The checkout's path. */
  repository: string;
  /** What is in force now, and why the configuration's file is not, if it is not. */
  settings(): { caps: Caps; shadow: boolean; schedulesAudits: boolean; problem: string | null };
}
