import { expect, test } from 'vitest';
import { proofLimits } from '../../proof/limits.ts';
import { lowerLimits } from '../support/lower-limits.ts';
import { agentOf } from './agent.ts';
import { makeProver, shop, specOf } from './support.ts';

const makeAgent = async () => agentOf(await makeProver(shop(100)));

test("run-spec shows the harness's judgement on the agent's changes, or on the base", async () => {
  const agent = await makeAgent();
  const spec = specOf({
    before:
      "await page.goto('/'); await page.evaluate(() => console.warn('low')); await page.screenshot({ path: 'mine.png' });",
  });
  const fixed = await agent('sed -i s/100/90/ index.html; run-spec /tmp/a.spec.ts', spec);
  expect(fixed.output).toMatch(
    /^On the changed code:\n\nPASSED[\s\S]*ok expected[\s\S]*warning: low[\s\S]*- heading "Cart"/,
  );
  expect(fixed.exitCode).toBe(0);
  const paths = fixed.output.match(/^\/.*\.png$/gm);
  expect((await agent(`head -qc 4 ${paths.join(' ')} | tr -cd A-Z`)).output).toMatch(/^(PNG){4,}$/);
  expect(paths.join()).toMatch(/step-open.*step-expected.*last.*mine/);

  const onBase = await agent(
    "sed s/\\'90/\\'100/ /tmp/a.spec.ts > /tmp/b.spec.ts; run-spec --base /tmp/a.spec.ts /tmp/b.spec.ts",
  );
  expect(onBase).toMatchObject({
    exitCode: 1,
    output: expect.stringMatching(
      /code:\n\n# .*a.spec.ts\n\nFAILED.*"100".*# .*b.spec.ts\n\nPASSED.*# 1 of 2 passed\nNot passed: .tmp.a.spec.ts\n$/s,
    ),
  });
});

test('run-spec explains bad input, and is bounded', async () => {
  lowerLimits(proofLimits, { specCommandRunsMax: 1, specCommandBytesMax: 2000 });
  const agent = await makeAgent();
  expect(await agent('run-spec')).toMatchObject({ exitCode: 2, output: expect.stringContaining('Usage') });
  expect((await agent(`run-spec${' /tmp/a.spec.ts'.repeat(9)}`, '')).output).toContain('at most 8 files');
  expect((await agent('run-spec missing.ts')).output).toContain('missing.ts');
  expect((await agent('run-spec /tmp/a.spec.ts', "import 'node:fs';")).output).toContain('REFUSED');
  expect((await agent('run-spec /tmp/a.spec.ts', ' '.repeat(500_000))).output).toContain('too large');
  expect((await agent('run-spec /tmp/a.spec.ts')).output).toContain('may run 1 specs');
});
