import { expect, test } from 'vitest';
import { eventually } from '../../support/project.ts';
import { notABug } from '../../support/scripted-agent.ts';
import { makeTeam } from '../../support/team.ts';
import { see, visit } from './support.ts';

test('a Jira ticket links to its issue and its open pull request, and a retry takes back neither the fix nor its proof', async () => {
  const team = await makeTeam();
  const { key } = await team.fileBug();
  await team.serve();
  await eventually(() => team.slack.messages.length === 1);
  const [pullRequest] = team.github.pullRequests;
  const head = team.github.git('rev-parse', pullRequest.headRefName);
  const { page, faults, questions } = await visit((await team.json('status')).urls.dashboard);
  const status = page.locator('#ticket-status');
  const linkToPullRequest = status.getByRole('link', { name: pullRequest.url });
  const evidence = async () => (await team.json('show', key)).evidenceFiles;
  async function seeProvenFix() {
    await see(page.locator('#diff h2')).toHaveText('Diff');
    await see(page.locator('.takes figcaption b')).toHaveText(['Before', 'After']);
    await see(page.locator('#proof .runs').first()).toContainText(/With the fix.*passed/);
    await see(linkToPullRequest).toHaveAttribute('href', pullRequest.url);
  }

  await page.locator('#finished li a').click();
  await see(page.getByRole('link', { name: key })).toHaveAttribute('href', new RegExp(`^http.*/browse/${key}$`));
  await seeProvenFix();

  await page.getByRole('button', { name: 'Pause' }).click();
  await see(page.locator('#paused')).toBeVisible();
  await page.getByRole('button', { name: 'Retry' }).click();
  await see(page.locator('#earlier')).toBeVisible();
  expect(questions).toEqual([expect.stringContaining(`already published in ${pullRequest.url}`)]);
  await seeProvenFix();
  await page.getByRole('button', { name: 'Cancel' }).click();
  await see(status).toContainText('cancelled');
  await seeProvenFix();
  expect(await evidence()).toEqual(expect.arrayContaining(['earlier-fix.patch', 'earlier-repro.spec.ts']));
  expect(await evidence()).not.toContain('unproven.patch');

  Object.assign(team.agent.script, notABug);
  const attached = team.jira.issue(key).attachments.map(({ filename }) => filename);
  expect(attached.flatMap((name) => /mp4|webm/.exec(name) ?? [])).toEqual(['mp4', 'mp4']);
  await page.getByRole('button', { name: 'Resume' }).click();
  await page.getByRole('button', { name: 'Retry' }).click();
  await see(status).toContainText('It is meant to.');
  await eventually(() => team.jira.comments(key).some((text) => text.includes('It is meant to.')));
  expect(await evidence()).toContain('earlier-fix.patch');
  expect(team.jira.issue(key).attachments).toHaveLength(attached.length);
  await status.getByRole('link', { name: 'its proof and diff' }).click();
  await see(status).toContainText('published');
  await seeProvenFix();
  expect([team.github.pullRequests.length, pullRequest.state]).toEqual([1, 'OPEN']);
  expect(team.github.git('rev-parse', pullRequest.headRefName)).toBe(head);
  expect(faults).toEqual([]);
});
