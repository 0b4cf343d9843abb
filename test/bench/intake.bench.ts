import { expect, test } from 'vitest';
import { eventually, makeProject } from '../support/project.ts';
import { notABug } from '../support/scripted-agent.ts';
import { makeTeam } from '../support/team.ts';
import { median } from './timing.ts';

/** From each filing until the log has its ticket claimed by a worker, which is just after it was queued. */
async function report(what: string, project, file: (number: number) => Promise<string>) {
  const delays: number[] = [];
  for (let number = 1; number <= 9; number++) {
    const filedAt = Date.now();
    const key = await file(number);
    await eventually(() => project.agent.runs.some(({ ticket }) => ticket === key));
    await eventually(async () => (await project.ticket(key)).outcome);
    delays.push(Date.parse((await project.events(key)).find(({ type }) => type === 'claimed').at) - filedAt);
  }
  expect(delays).toHaveLength(9);
  console.log(`${what}: a worker has it after ${median(delays)} ms, at most ${Math.max(...delays)} (target: 1,000).`);
}

test.each([0, 1000])('a new file among %i that are no tickets', async (others) => {
  const files = Object.fromEntries(Array.from({ length: others }, (_, index) => [`tickets/${index}.png`, '']));
  const project = await makeProject({ files: { ...files, 'tickets/twos.md': null }, script: notABug });
  await project.serve();
  await report(`A new file beside ${others} others`, project, async (number) => {
    project.write({ [`tickets/bug-${number}.md`]: `# Bug ${number}\n` });
    return `bug-${number}`;
  });
});

test('a webhook', async () => {
  const team = await makeTeam({ script: notABug });
  await team.serve();
  team.jira.webhookUrl = (await team.json('status')).urls.webhook;
  await report('A webhook', team, async () => (await team.fileBug()).key);
});
