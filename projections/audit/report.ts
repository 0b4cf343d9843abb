import type { Section } from '../../events/audit.ts';
import type { Findings } from './findings.ts';
import type { Proposal } from './proposal.ts';

/** All that the report shows. */
export interface Report {
  findings: Findings;
  roadmap: Proposal[];
  /** Each section's text with its figures filled in, or why it has none. */
  prose: Record<Section, { text: string } | { missing: string }>;
}

export const missingSections = ({ prose }: Report) =>
  Object.entries(prose).flatMap(([section, { missing }]: [string, { text?: string; missing?: string }]) =>
    missing === undefined ? [] : [{ section, missing }],
  );
