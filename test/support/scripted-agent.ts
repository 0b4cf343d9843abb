import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { counter } from './counter-app.ts';

export interface Run {
  phase: string;
  ticket: string;
  round: number;
  prompt: string;
  inputs: Record<string, string>;
  env: Record<string, string>;
  /** How often this ticket has been at this phase, counting this run. */
  nth: number;
  /** What the answer's `shell` printed. */
  printed?: string;
}

export interface Answer {
  /** Laid over the usual result. Null writes none. */
  result?: object | null;
  files?: Record<string, string>;
  edits?: Record<string, string>;
  shell?: string;
  usd?: number;
  marker?: boolean;
}

export type Script = Record<string, Answer | ((run: Run) => Answer | undefined | Promise<Answer | undefined>)>;

/** What a model that fixes the counter at the first go would say. */
export const usualResults = {
  watch: { steps: ['Click Add.'], observed: 'The count shows 2.' },
  triage: { verdict: 'BUG', reason: 'Add should count by one.' },
  reproduce: { verdict: 'REPRODUCED', reason: 'One click shows 2.' },
  compare: { verdict: 'MATCHES', reason: 'The same wrong count.', symptom: 'One click on Add shows 2.' },
  analyze: { verdict: 'FOUND', cause: 'The handler in app.js adds 2.', files: ['app.js'], related: [] },
  plan: {
    alternatives: [
      { approach: 'Add 1 in the handler.', drawback: 'None.' },
      { approach: 'Halve the count when it is shown.', drawback: 'The stored count stays wrong.' },
    ],
    reason: 'It removes the cause.',
    steps: ['Edit app.js.'],
  },
  critique: { verdict: 'APPROVED', reason: 'Nothing else uses it.', concerns: [] },
  fix: { title: 'Count in ones', summary: 'The handler adds 1.' },
  challenge: { summary: 'Nothing else can break.' },
  review: { verdict: 'APPROVED', reason: 'Small and right.' },
};

const usualWork = { reproduce: { files: { 'repro.spec.ts': counter.spec } }, fix: { edits: counter.fixed } };

export const never = () => new Promise<never>(() => {});
export const notABug: Script = { triage: { result: { verdict: 'NOT_A_BUG', reason: 'It is meant to.' } } };

/** Stands in for the model. `script` may be changed at any time. */
export async function startScriptedAgent(script: Script = {}) {
  const runs: Run[] = [];
  const agent = {
    script,
    runs,
    config: {},
    phases: (ticket?: string) => runs.filter((run) => !ticket || run.ticket === ticket).map(({ phase }) => phase),
    close: () => server.close().closeAllConnections(),
  };
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => null);
    if (body === null) return;
    if (request.url.startsWith('/printed/')) {
      runs[request.url.split('/')[2]].printed = body;
      return response.end('{}');
    }
    const run = {
      ...body,
      nth: 1 + runs.filter(({ phase, ticket }) => phase === body.phase && ticket === body.ticket).length,
    };
    const index = runs.push(run) - 1;
    const scripted = agent.script[run.phase];
    const answer = (typeof scripted === 'function' ? await scripted(run) : scripted) ?? {};
    const result = answer.result === null ? null : { ...usualResults[run.phase], ...answer.result };
    response.end(JSON.stringify({ ...usualWork[run.phase], ...answer, result, index }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const program = fileURLToPath(new URL('relay-agent.mjs', import.meta.url));
  agent.config = { kind: 'command', command: ['node', program, String(port)], hosts: [`127.0.0.1:${port}`] };
  return agent;
}
