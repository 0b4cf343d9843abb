import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { findLast, findNamed, openSources } from '../../../service/backtest/find.ts';
import { openHistory } from '../../../service/backtest/history.ts';
import { configAt } from '../../../service/backtest/setup.ts';
import { parseConfig } from '../../../service/config/load.ts';
import { startGitHub } from '../../fakes/github.ts';
import { startJira } from '../../fakes/jira.ts';
import { makeRepository } from '../../support/git.ts';

const { signal } = new AbortController();

function setUp() {
  const repository = makeRepository();
  onTestFinished(repository.remove);
  onTestFinished(() => void vi.unstubAllEnvs());
  let changes = 0;
  return {
    ...repository,
    change: (message: string) => repository.commit({ [`${++changes}.js`]: message }, message),
    async open(settings: object, env: Record<string, string> = {}) {
      for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
      const config = parseConfig(stringify({ apps: [{ name: 'app', serve: 'serve' }], ...settings }), 'test');
      const project = { root: repository.folder, home: repository.beside('state'), configPath: '' };
      return openSources(project, config, await openHistory(project.root, join(project.home, 'history.git')));
    },
  };
}

const fixes = ({ tickets }) =>
  Object.fromEntries(tickets.map(({ ticket, base, fix, files }) => [ticket.key, { base, fix, files }]));

test("Jira's fixed bugs are found by the commits and merges that name them", async () => {
  const { git, head, change, open, first } = setUp();
  const jira = await startJira();
  onTestFinished(() => jira.close());
  const file = (more = {}) => jira.person().create({ status: 'Done', labels: [], ...more });
  for (let number = 1; number <= 3; number++) await file();
  await file({ status: 'To Do' });
  await file({ fields: { issuetype: { name: 'Story' } } });
  await file();
  await jira.person().move('WEB-3', 'APP-9');

  change('WEB-1: begin');
  change('Read UTF-8, as WEB-10 asks');
  const one = change('Finish (WEB-1)');
  git('switch', '--quiet', '--create', 'web-2-cart');
  change('Mend the cart');
  git('switch', '--quiet', 'main');
  const three = change('[WEB-3] Mend the list');
  git('switch', '--quiet', 'web-2-cart');
  git('merge', '--quiet', '--no-edit', 'main');
  change('WEB-2: test it');
  git('switch', '--quiet', 'main');
  git('merge', '--quiet', '--no-ff', '--no-edit', 'web-2-cart');
  const two = head();
  change('WEB-4 and WEB-5');
  change('Mend it\n\nTicket: WEB-6\nIssue-Fixer: marker');
  const sources = await open({ tracker: { kind: 'jira', ...jira.options } }, jira.env);

  const found = await findLast(sources, 50);

  expect(fixes(found)).toEqual({
    'WEB-1': { base: first, fix: one, files: ['1.js', '3.js'] },
    'WEB-2': { base: three, fix: two, files: ['4.js', '6.js'] },
    'APP-9': { base: one, fix: three, files: ['5.js'] },
  });
  expect(found.skipped).toEqual([{ key: 'WEB-6', reason: 'Issue-Fixer fixed it.' }]);
  expect(Object.keys(fixes(await findLast(sources, 1)))).toEqual(['WEB-2']);
  expect(Object.keys(fixes(await findNamed(sources, ['web-5'])))).toEqual(['WEB-5']);
  expect(jira.writes).toEqual([]);
});

test.each(['cloud', 'data-center'] as const)('a ticket of Jira %s is read as it was filed', async (edition) => {
  const jira = await startJira(edition);
  onTestFinished(() => jira.close());
  const issue = await jira.person().create({
    ...{ summary: 'LATER: round the total', description: 'LATER: the cause is in cart.js', labels: ['LATER'] },
    files: { 'seen.png': Buffer.from('picture') },
    fields: { environment: 'Firefox', customfield_10053: 'LATER', customfield_10000: '{pullrequest=LATER}' },
    remoteLinks: [{ object: { url: 'https://github.test/pull/7', title: 'LATER' } }],
  });
  const edit = (created: string, field: string, fromString: string) => ({ created, items: [{ field, fromString }] });
  issue.histories = [
    edit('2030-01-03T00:00:00.000+0000', 'description', 'LATER: a second version'),
    edit('2030-01-02T00:00:00.000+0000', 'description', 'It shows 9.999 at https://shop.test/cart'),
    edit('2030-01-02T00:00:00.000+0000', 'summary', 'Wrong total'),
    edit('2030-01-02T00:00:00.000+0000', 'Steps', 'Open the cart'),
  ];
  issue.attachments[0].created = issue.created;
  jira.addFile(issue, 'quinn', 'LATER.patch', Buffer.from('fix')).created = '2030-01-02T00:00:00.000+0000';
  await jira.person('dev').reply(issue.key, 'LATER');
  const archive = await (await setUp().open({ tracker: { kind: 'jira', ...jira.options } }, jira.env)).archive();

  const read = await archive.readAsFiled((await archive.find(issue.key)).snapshot, async () => undefined, signal);

  expect(read.text).toMatch(/^# Wrong total\n\nIt shows 9\.999.*Firefox.*Steps: Open the cart/s);
  expect([read.links, Object.keys(read.attachments)]).toEqual([['https://shop.test/cart'], ['seen.png']]);
  expect(JSON.stringify(read)).not.toContain('LATER');
});

test("GitHub's issues are found by what closed them and by pull requests, and read as they were filed", async () => {
  const { git, change, open, first, folder } = setUp();
  change('Log the total, see #101');
  const one = change('Round the total\n\nFixes #101');
  const [begun, two] = [change('Begin'), change('Finish')];
  const three = change('Mend the list');
  change('Fixes other/repository#104, and fixes #105');
  const permissions = { metadata: 'read', issues: 'read', contents: 'read', pull_requests: 'read' };
  const github = await startGitHub(folder, { permissions });
  onTestFinished(github.close);
  const sam = github.issues.person('sam');
  const picture = sam.upload(Buffer.from('picture'));
  const issues = [['bug'], [], [], [], ['enhancement']].map((labels) =>
    sam.open({ title: 'Wrong', body: `![](${picture})`, labels }),
  );
  for (const issue of issues) sam.close(issue);
  issues[2].timelineItems.push({ __typename: 'ClosedEvent', closer: { __typename: 'Commit', oid: three } });
  const rebased = { state: 'MERGED', baseRefOid: one, headRefOid: two, mergeCommit: { oid: two } };
  github.person.open('cart', { ...rebased, body: `Closes ${github.options.gitUrl}/acme/web/issues/102` });
  sam.rename(issues[0], 'LATER');
  sam.edit(issues[0], `LATER ![](${picture}) ![](${sam.upload(Buffer.from('LATER'))})`);
  sam.reply(issues[0], 'LATER');
  // The checkout is behind the forge.
  git('reset', '--quiet', '--hard', first);
  const { repository, apiUrl } = github.options;
  const settings = { tracker: { kind: 'github', repository, apiUrl }, forge: { kind: 'github', ...github.options } };
  const sources = await open(settings, github.env);

  const found = await findLast(sources, 50);

  expect(found.warnings).toEqual([]);
  expect(fixes(found)).toEqual({
    'web-101': { base: git('rev-parse', `${one}^`), fix: one, files: ['2.js'] },
    'web-102': { base: git('rev-parse', `${begun}^`), fix: two, files: ['3.js', '4.js'] },
    'web-103': { base: two, fix: three, files: ['5.js'] },
  });
  const { ticket } = found.tickets.find((each) => each.ticket.key === 'web-101');
  const read = await (await sources.archive()).readAsFiled(ticket, async () => undefined, signal);
  expect([read.snapshot.title, Object.values(read.attachments).map(String)]).toEqual(['Wrong', ['picture']]);
  expect(JSON.stringify(read)).not.toContain('LATER');
});

test('a ticket file names its fix by a commit or a range, or a commit names the file', async () => {
  const { change, open, first, write } = setUp();
  const [one, two, three] = [change('Begin'), change('Finish the search'), change('Mend cart-total')];
  write({
    'tickets/range.md': `---\nfixedBy: ${first}..${two}\n---\n# A bug`,
    'tickets/short.md': `---\nFixed-By: "${one.slice(0, 8)}"\n---\n# A bug`,
    'tickets/wrong.md': '---\nfixedBy: nowhere\n---\n# A bug',
    'tickets/cart-total.md': '# A bug',
    'tickets/search.md': '# A bug',
  });

  const found = await findLast(await open({}), 50);

  expect(fixes(found)).toEqual({
    range: { base: first, fix: two, files: ['1.js', '2.js'] },
    short: { base: first, fix: one, files: ['1.js'] },
    'cart-total': { base: two, fix: three, files: ['3.js'] },
  });
  expect(found.skipped).toEqual([{ key: 'wrong', reason: expect.stringContaining('"nowhere", which is no commit') }]);
});

test('a commit that only files or edits a ticket is no fix of it', async () => {
  const { change, commit, open } = setUp();
  commit({ 'tickets/web-1.md': '# A bug', 'tickets/web-1.png': '', 'tickets/web-2.md': '# Open' }, 'File web-1, web-2');
  const [base, fix] = [change('Other work'), change('Mend web-1')];
  commit({ 'tickets/web-1.md': '# A bug\n\nDone.' }, 'Close web-1');

  const found = await findLast(await open({}), 50);

  expect(fixes(found)).toEqual({ 'web-1': { base, fix, files: ['2.js'] } });
  expect(found.skipped).toMatchObject([{ key: 'web-2' }]);
});

test('a ticket file reads as it did before the fix, unless its name was then that of another bug', async () => {
  const { open, write } = setUp();
  const text = '# The total is wrong\n\nAdd a coupon to the cart, and the total stays.\n';
  write({ 'tickets/bug.md': `---\nfixedBy: main\nlink: https://shop.test/cart\n---\n${text}\nFixed in cart.js.\n` });
  const archive = await (await open({})).archive();
  const { snapshot } = await archive.find('bug');
  const read = async (committed: string) =>
    (await archive.readAsFiled(snapshot, async () => Buffer.from(committed), signal)).text;

  expect(await read(text)).toBe(text);
  expect(await read('# Search hangs\n\nType two words.\n')).toBe(
    `---\nlink: https://shop.test/cart\n---\n${text}\nFixed in cart.js.\n`,
  );
});

test("an old commit gets today's agent, and no Playwright suite from before there was one", async () => {
  const { open, commit, first, folder } = setUp();
  const later = commit({ 'agent.mjs': '', 'playwright.config.ts': '' });
  const agent = { kind: 'command', command: ['node', './agent.mjs'] };
  const sources = await open({ agent, playwright: { config: 'playwright.config.ts' } });

  expect(await configAt(sources, first)).toMatchObject({
    agent: { command: ['node', join(folder, 'agent.mjs')] },
    playwright: undefined,
  });
  expect(await configAt(sources, later)).toEqual(sources.config);
});
