import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { eventually, jsonLines } from '../support/project.ts';
import { notABug } from '../support/scripted-agent.ts';
import { makeTeam } from '../support/team.ts';
import { startNats } from './nats.ts';
import { makeNetwork } from './network.ts';

const portOf = (url: string) => new URL(url).port;

/** A team with NATS on a hub, and processes that each have a host, a clone, a state folder and one slot of their own. */
export async function makeFleet() {
  const team = await makeTeam({ config: { slots: 1, pollSeconds: 1, audit: { scheduled: false } } });
  const { jira, github, slack, agent } = team;
  const urls = [jira.url, github.options.gitUrl, slack.url, `http://${agent.config.hosts[0]}`];
  const { hub, addHost } = await makeNetwork(urls.map(portOf));
  const authorization = { user: 'drill', password: 'made-up-password' };
  const nats = await startNats({ host: hub.address, authorization }, hub.through);
  const NATS_URL = `nats://drill:${authorization.password}@${hub.address}:${nats.port}`;

  const answers = new Map<string, Promise<object>>();
  agent.script.triage = ({ ticket }) => answers.get(ticket);
  let started = 0;

  async function start(command: 'serve' | 'worker', env = {}) {
    const [clone, home] = [team.beside(`clone-${++started}`), team.beside(`state-${started}`)];
    cpSync(team.folder, clone, { recursive: true });
    const host = await addHost();
    const running = team.start([command], { ...host, cwd: clone, env: { NATS_URL, ISSUE_FIXER_HOME: home, ...env } });
    const says = (pattern: RegExp) =>
      eventually(() => {
        if (running.child.exitCode !== null) throw new Error(`${command} ended: ${running.stderr}`);
        return pattern.test(running.stderr);
      });
    await says(/Serving|Taking tickets/);
    return Object.assign(running, host, { says, name: readFileSync(join(home, 'worker-name'), 'utf8') });
  }

  /** Files a bug, and waits until some worker is at its triage. That is answered only after `release`. */
  async function occupy(answer: object = notABug.triage) {
    let release: () => void;
    const key = `WEB-${jira.issues.size + 1}`;
    answers.set(
      key,
      new Promise((resolve) => {
        release = () => resolve(answer);
      }),
    );
    const bug = await team.fileBug({ summary: `Add counts in twos (${key})` });
    const triages = () => agent.phases(key).filter((phase) => phase === 'triage').length;
    await eventually(() => triages() === 1);
    return Object.assign(bug, { release, triages });
  }

  /** Leaves `serve` idle, and a worker at a bug's triage. */
  async function withBusyWorker(answer?: object) {
    const serve = await start('serve');
    const first = await occupy();
    const worker = await start('worker');
    const bug = await occupy(answer);
    first.release();
    await serve.says(/"phase":"announce"/);
    return { serve, worker, bug };
  }

  const events = async () => jsonLines((await team.start(['events'], { ...hub, env: { NATS_URL } }).done).stdout);
  const historyOf = async ({ key }) =>
    (await events()).filter(({ actor, context }) => actor === 'issue' && context.ticket.key === key);

  /** Waits for the ticket's end, and gives its history and who claimed it, in turn. */
  async function expectOneEnd(bug, outcome = 'declined') {
    await eventually(() => bug.comments.length > 0);
    const history = await eventually(async () => {
      const entries = await historyOf(bug);
      return entries.at(-1).state === outcome && entries;
    });
    const ends = history.filter(({ type, data }) => type === 'phase.completed' && data.phase === 'announce');
    expect([ends.length, bug.comments.length]).toEqual([1, 1]);
    expect(history.filter(({ type }) => type === 'phase.failed')).toEqual([]);
    const owners = history.filter(({ type }) => type === 'claimed').map(({ data }) => data.worker.split('/')[0]);
    return { history, owners };
  }

  return { ...team, nats, start, occupy, withBusyWorker, events, historyOf, expectOneEnd };
}
