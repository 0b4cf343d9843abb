import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { counter } from '../support/counter-app.ts';
import { makeProject } from '../support/project.ts';

test('a regression is named by its commit, an obvious change skips the plan, and an incomplete fix comes back the long way', async () => {
  const twice = counter.spec.replace(/.*click\(\);\n/, '$&$&').replace("toBe('1')", "toBe('2')");
  const onlyFirstClick = counter.files['app.js'].replace('+ 2', "+ (count.textContent === '0' ? 1 : 2)");
  const project = await makeProject({
    files: counter.fixed,
    config: { rules: { specs: 'e2e' } },
    script: {
      compare: { result: { doubts: ['A fix for the first click alone would pass.'] } },
      analyze: { result: { obviousChange: 'Add 1 in app.js.' } },
      critique: { result: { concerns: ['Mind Reset.'] } },
      fix: ({ round }) => ({
        edits: round === 1 ? { 'app.js': onlyFirstClick } : { ...counter.fixed, 'left.js': '1;\n' },
      }),
      challenge: ({ round }) =>
        round === 1 ? { files: { 'twice.spec.ts': twice }, result: { sameCause: ['twice.spec.ts'] } } : undefined,
    },
  });
  const culprit = project.commit({ 'app.js': counter.files['app.js'] }, 'Count faster');

  const { ticket, stderr } = await project.fix();

  expect(ticket, stderr).toMatchObject({ outcome: 'published', rounds: 2, introducedBy: culprit });
  expect(project.agent.phases().join(' ')).toBe(
    'triage reproduce compare analyze fix challenge review analyze plan critique fix challenge review',
  );
  const last = (name: string) => project.agent.runs.findLast(({ phase }) => phase === name);
  const promptOf = (name: string) => last(name).prompt;
  expect(last('analyze').inputs['bisect/commit.patch']).toMatch(/^\+.* \+ 2;/m);
  expect(JSON.parse(last('review').inputs['reach/result.json']).parts).toContainEqual({
    path: 'left.js',
    lines: null,
    outcome: 'unneeded',
  });
  expect(project.leftovers()).toEqual([]);
  expect(promptOf('plan')).toContain('The fix is incomplete: twice.spec.ts');
  expect(promptOf('plan')).not.toContain('already applied');
  expect(promptOf('challenge')).toMatch(/already applied.*first click alone.*drawback: None\..*Mind Reset/s);
  expect(project.git('show', `${ticket.branch}:e2e/twos-twice.spec.ts`)).toBe(twice.trimEnd());
  expect(ticket.evidenceFiles).toContain('also-twice.spec.ts');
  const description = readFileSync(ticket.description, 'utf8');
  expect(description).toContain(`Introduced by ${culprit} (Count faster)`);
  expect(description).toContain('It needs `app.js:2`. It does not need, and so does not prove, `left.js`.');
  expect(description).toMatch(/failed without the fix, and passed with it: `twice/);
});
