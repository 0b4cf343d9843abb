import { readFile } from 'node:fs/promises';
import { AppStartError, type Server } from '../apps/workspace/slot.ts';
import { messageOf } from '../lib/errors.ts';
import { isDistinctive } from '../lib/secret-values.ts';
import { type Session, specFileName } from './browser/protocol.ts';
import type { Runner } from './browser/runner.ts';
import { createHider, passwordsIn, secretsOf } from './browser/secrets.ts';
import { proofLimits } from './limits.ts';
import type { RunContext, SignIn } from './prover.ts';
import { withServerSide } from './server-side.ts';

const signInSpec = `
const { test } = require('@playwright/test');
const script = require('./sign-in.ts');
test.describe.configure({ timeout: ${proofLimits.signInMs} });
test('sign in', ({ page, context, baseURL }) => (script.default ?? script)({ page, context, baseURL, env: process.env }));`;

/** The password is in this one sandbox, which runs only the team's script. Throws `AppStartError`. */
export async function signIn(
  runner: Runner,
  { app, signal }: Pick<RunContext, 'app' | 'signal'>,
  server: Server,
  { script, env }: SignIn,
): Promise<Session> {
  const fail = (output: string) => new AppStartError(`The sign-in script ${script} failed.`, output);
  const source = await readFile(script, 'utf8').catch((error) => Promise.reject(fail(messageOf(error))));
  const { hosts = [], readOnlyHosts = [] } = app;
  // Signing in is a write, even to a backend that specs may only read.
  const network = { hosts: [...hosts, ...readOnlyHosts], reaches: [server.endpoint, ...server.serviceEndpoints] };
  const attempt = () =>
    runner
      .start({ origin: server.origin, network, env, signal })
      .run(
        { sources: { [specFileName]: signInSpec, 'sign-in.ts': source } },
        { session: { storageState: { cookies: [], origins: [] }, sessionStorage: {} } },
      );
  let result = await attempt();
  if (result.run.status !== 'passed' && result.run.recompiled) result = await attempt();
  if (result.run.status !== 'passed' || !result.session) {
    const { errors, refused, serverLog = [] } = withServerSide(result, server).run;
    const hide = createHider([...Object.values(env), ...secretsOf(result)]);
    throw fail(hide([errors, refused, serverLog].flat().join('\n')));
  }
  const stored = JSON.stringify(result.session);
  const telling = passwordsIn(env).filter(isDistinctive);
  if (telling.some((password) => stored.includes(JSON.stringify(password).slice(1, -1)))) {
    throw fail('The app keeps the password in a cookie or in storage, where a spec could read it.');
  }
  return result.session;
}
