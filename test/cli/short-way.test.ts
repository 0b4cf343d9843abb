import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { counter } from '../support/counter-app.ts';
import { makeProject } from '../support/project.ts';

test('an obvious change skips the plan, a fix that is incomplete comes back the long way, and the spec that showed it is kept', async () => {
  const twice = counter.spec.replace(/.*click\(\);\n/, '$&$&').replace("toBe('1')", "toBe('2')");
  const onlyFirstClick = counter.files['app.js'].replace('+ 2', "+ (count.textContent === '0' ? 1 : 2)");
  const project = await makeProject({
    config: { rules: { specs: 'e2e' } },
    script: {
      compare: { result: { doubts: ['A fix for the first click alone would pass.'] } },
      analyze: { result: { obviousChange: 'Add 1 in app.js.' } },
      critique: { result: { concerns: ['Mind Reset.'] } },
      fix: ({ round }) => (round === 1 ? { edits: { 'app.js': onlyFirstClick } } : undefined),
      challenge: ({ round }) =>
        round === 1 ? { files: { 'twice.spec.ts': twice }, result: { sameCause: ['twice.spec.ts'] } } : undefined,
    },
  });

  const { ticket, stderr } = await project.fix();

  expect(ticket, stderr).toMatchObject({ outcome: 'published', rounds: 2 });
  expect(project.agent.phases().join(' ')).toBe(
    'triage reproduce compare analyze fix challenge review analyze plan critique fix challenge review',
  );
  const promptOf = (name: string) => project.agent.runs.findLast(({ phase }) => phase === name).prompt;
  expect(promptOf('plan')).toContain('The fix is incomplete: twice.spec.ts');
  expect(promptOf('plan')).not.toContain('already applied');
  expect(promptOf('challenge')).toMatch(/already applied.*first click alone.*drawback: None\..*Mind Reset/s);
  expect(project.git('show', `${ticket.branch}:e2e/twos-twice.spec.ts`)).toBe(twice.trimEnd());
  expect(ticket.evidenceFiles).toContain('also-twice.spec.ts');
  expect(readFileSync(ticket.description, 'utf8')).toMatch(/failed without the fix, and passed with it: `twice/);
});
