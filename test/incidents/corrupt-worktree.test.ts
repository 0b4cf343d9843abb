import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeProject } from '../support/project.ts';
import { notABug } from '../support/scripted-agent.ts';
import { expectExportedLog, sum } from './exported.ts';

// The cascade: one broken working tree is held for a person, and every ticket waiting for it runs out of patience.
test('one corrupt worktree with 100 tickets waiting condemns none of them', { timeout: 900_000 }, async () => {
  const files = Object.fromEntries(
    Array.from({ length: 100 }, (_, number) => [`tickets/bug-${number}.md`, `# Bug ${number}\n`]),
  );
  const project = await makeProject({ files, config: { slots: 1 }, script: notABug });
  await project.fix();
  const worktrees = join(project.home, 'repository.git', 'worktrees');
  for (const name of readdirSync(worktrees)) {
    writeFileSync(join(worktrees, name, 'index'), 'Not an index.');
    rmSync(join(worktrees, name, 'HEAD'));
  }

  expect((await project.run('serve', '--until-idle')).code).toBe(0);

  const essentials = ({ breaker, tickets }) => [
    breaker.state,
    tickets.filter(({ outcome }) => outcome === 'declined').length,
    sum(tickets, 'attempts'),
    sum(tickets, 'agentRuns'),
  ];
  expect(essentials(await project.json('status'))).toEqual(['closed', 101, 101, 101]);
  expect((await project.events()).filter(({ type }) => type === 'rebuilt')).toHaveLength(1);
  await expectExportedLog(project, 'corrupt-worktree', essentials);
});
