import type { Refusal, SampleFix } from '../forge.ts';
import type { Api } from './context.ts';

interface Rule {
  type: string;
  ruleset_id: number;
  parameters?: { operator?: string; pattern?: string; negate?: boolean; do_not_enforce_on_create?: boolean };
}

function matches(text: string, { operator, pattern = '' }: NonNullable<Rule['parameters']>) {
  if (operator === 'starts_with') return text.startsWith(pattern);
  if (operator === 'ends_with') return text.endsWith(pattern);
  if (operator === 'contains') return text.includes(pattern);
  try {
    return new RegExp(pattern.replace(/^\(\?i\)/, ''), pattern.startsWith('(?i)') ? 'i' : '').test(text);
  } catch {
    // GitHub's patterns are RE2's, which has forms that JavaScript lacks.
    return null;
  }
}

function explain({ type, parameters = {} }: Rule, sample: SampleFix, signs: boolean): Refusal | null {
  const certain = (reason: string) => ({ reason, isCertain: true });
  const pattern = (what: string, text: string, setting: string, isCertain: boolean) =>
    matches(text, parameters) === !!parameters.negate && {
      reason: `refuses ${what} such as ${JSON.stringify(text)} (${parameters.negate ? 'not ' : ''}${parameters.operator} ${parameters.pattern}). Change ${setting}.`,
      isCertain,
    };
  const { branch, message, email } = sample;
  const passFirst = (what: string) =>
    !parameters.do_not_enforce_on_create &&
    certain(
      `lets no one make a branch such as ${branch} before its ${what} have passed. Have it not require them on creation, or exempt such branches.`,
    );
  const refusals: Record<string, Refusal | false> = {
    required_status_checks: passFirst('checks'),
    workflows: passFirst('workflows'),
    creation: certain(`lets no one make a branch such as ${branch}. Change rules.branch, or exempt such branches.`),
    required_signatures: !signs && certain('asks for signed commits. Set forge.signCommits.'),
    commit_author_email_pattern: pattern("an author's address", email, 'rules.author', !signs),
    committer_email_pattern: pattern("a committer's address", email, 'rules.author', !signs),
    // A real ticket's key and words may pass where the sample's do not.
    branch_name_pattern: pattern('a branch name', branch, 'rules.branch', false),
    commit_message_pattern: pattern('a message', message, 'rules.commit', false),
  };
  const stopsUpdates = ['update', 'pull_request', 'required_status_checks', 'workflows'].includes(type);
  const followUps = { reason: `stops further pushes to ${branch}, and so every follow-up.`, isCertain: false };
  return refusals[type] || (stopsUpdates ? followUps : null);
}

/** Of a base branch's rules, those that judge the commits which a merge brings. */
const commitRules = ['required_signatures', 'commit_author_email_pattern', 'committer_email_pattern'];

/** What the active rulesets would refuse, but for those that we may bypass. */
export async function findRefusals({ client, settings }: Api, sample: SampleFix, signal: AbortSignal) {
  const rulesFor = (branch: string) => client.get<Rule[]>('rules/branches/{branch}', { branch, per_page: 100 }, signal);
  const onPush = await rulesFor(sample.branch);
  const onMerge = (await rulesFor(sample.baseBranch)).filter(
    ({ type, ruleset_id }) => commitRules.includes(type) && !onPush.some((rule) => rule.ruleset_id === ruleset_id),
  );
  const refusals: Refusal[] = [];
  for (const rule of [...onPush, ...onMerge]) {
    const refusal = explain(rule, sample, settings.signCommits);
    if (!refusal) continue;
    type Ruleset = { name: string; current_user_can_bypass?: string };
    const ruleset = await client.get<Ruleset>(`rulesets/${rule.ruleset_id}`, {}, signal);
    const reason = `The ruleset "${ruleset.name}" ${refusal.reason}`;
    // A person merges, so it is no help that we may bypass it.
    if (onMerge.includes(rule))
      refusals.push({
        reason: `A fix may be kept from merging into ${sample.baseBranch}. ${reason}`,
        isCertain: false,
      });
    else if (!['always', 'exempt'].includes(ruleset.current_user_can_bypass ?? ''))
      refusals.push({ ...refusal, reason });
  }
  return refusals;
}
