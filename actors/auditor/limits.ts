import { minute } from '../../lib/units.ts';

export const auditorLimits = {
  auditPollMs: minute, // How soon `serve` takes up an audit that is due, or was left half done.
  auditProposalsMax: 3, // From the model. More changes at once cannot be told apart.
  auditTitleCharsMax: 72, // A proposal's title becomes a commit's subject.
  auditLabelsMax: 60, // Rejections that one agent run labels, newest first. A busy cycle has about 30.
  auditLabelShareMax: 0.5, // Of an audit's runs and dollars. The rest is for its text.
  auditRunMs: 10 * minute, // For an agent that labels, writes or scopes.
  improveRunMs: 30 * minute, // For an agent that implements one proposal.
  improveFilesMax: 10, // One proposal's change stays small enough to review.
};
