import { expect, test } from 'vitest';
import { setUp, signal } from './set-up.ts';

const sample = {
  branch: 'issue-fixer/WEB-1',
  baseBranch: 'main',
  message: 'Correct the total',
  email: 'bot@example.test',
};
const rule = (type, parameters) => ({ type, ruleset_id: 1, parameters });

test('only the rules that would stop a fix are named, each with its remedy', async () => {
  const rules = [
    rule('required_signatures'),
    rule('non_fast_forward'),
    { type: 'creation', ruleset_id: 2 },
    rule('commit_author_email_pattern', { operator: 'ends_with', pattern: '@acme.test' }),
    rule('committer_email_pattern', { operator: 'contains', pattern: 'example' }),
    rule('branch_name_pattern', { operator: 'starts_with', pattern: 'issue-', negate: true }),
    rule('commit_message_pattern', { operator: 'regex', pattern: '(?i)^correct' }),
    rule('commit_message_pattern', { operator: 'regex', pattern: '(?P<unknown>form)' }),
    rule('update'),
  ];
  const { forge, connect } = await setUp({}, { rules, bypassed: [2] });
  const refusal = (isCertain, words) => ({ isCertain, reason: expect.stringMatching(words) });
  expect(await forge.findRefusals(sample, signal)).toEqual([
    refusal(true, /"Rules 1" asks for signed commits\. Set forge\.signCommits/),
    refusal(true, /bot@example\.test.*@acme\.test.*rules\.author/),
    refusal(false, /issue-fixer\/WEB-1.*rules\.branch/),
    refusal(false, /follow-up/),
  ]);
  expect(JSON.stringify(await connect({ signCommits: true }).findRefusals(sample, signal))).not.toContain('signed');
});

test('checks that a new branch must have passed stop every fix, and the rules of the base warn of its merge', async () => {
  const rules = [false, true].map((lenient) => rule('required_status_checks', { do_not_enforce_on_create: lenient }));
  const mainRules = ['pull_request', 'required_signatures'].map((type) => ({ type, ruleset_id: 2 }));
  const { forge } = await setUp({}, { rules, mainRules, bypassed: [2] });
  expect(await forge.findRefusals(sample, signal)).toEqual([
    { isCertain: true, reason: expect.stringContaining('before its checks have passed') },
    { isCertain: false, reason: expect.stringContaining('follow-up') },
    { isCertain: false, reason: expect.stringMatching(/merging into main.*forge\.signCommits/) },
  ]);
});
