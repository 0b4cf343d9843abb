import { createPrivateKey } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { createAppAuth, type InstallationAccessTokenAuthentication } from '@octokit/auth-app';
import { request } from '@octokit/request';
import { ClassifiedError, UsageError } from '../../../lib/errors.ts';
import { proxiedFetch } from '../../../lib/proxy.ts';
import { untilAborted } from '../../../lib/signals.ts';
import { apiFailure, CredentialRefused, type Failure, failure, outage } from './failures.ts';
import type { Timing } from './limits.ts';
import type { Settings } from './settings.ts';
import { appVariables, tokenVariable, usesToken } from './variables.ts';

export type Permissions = Record<string, string | undefined>;

interface TokenUse {
  signal: AbortSignal;
  /** The use may take long, so the token should not be near its end. */
  fresh: boolean;
  /** Whether an error means that GitHub does not accept the token. */
  isRefusal(error: unknown): boolean;
}

/** Who we are to GitHub. */
export interface Identity {
  isApp: boolean;
  withToken<T>(use: (token: string) => Promise<T>, options: TokenUse): Promise<T>;
  /** By GitHub's names for an App's permissions, each `read` or `write`. */
  permissions(signal: AbortSignal, refresh?: boolean): Promise<Permissions>;
}

/** The App that `env` names, or else its token. Throws `UsageError` if it has neither. Makes no request. */
export const openIdentity = (settings: Settings, env: NodeJS.ProcessEnv, timing: Timing) =>
  usesToken(env) ? tokenIdentity(String(env[tokenVariable]).trim()) : appIdentity(settings, readApp(env), timing);

function tokenIdentity(token: string): Identity {
  if (!/^[\w.-]+$/.test(token)) throw new UsageError(`${tokenVariable} is no token. Set it to the token alone.`);
  return {
    isApp: false,
    withToken: (use, { isRefusal }) =>
      use(token).catch((error) => {
        if (!isRefusal(error)) throw error;
        const remedy = `It may have expired, or lack access to the repository: see docs/connect-your-services.md.`;
        throw new CredentialRefused({ kind: 'fatal' }, `GitHub refused ${tokenVariable}. ${remedy}`);
      }),
    // GitHub does not say what a token may do, so everything is tried.
    permissions: async () => ({ checks: 'read', statuses: 'read', actions: 'write', workflows: 'write' }),
  };
}

function readApp(env: NodeJS.ProcessEnv) {
  const [appId, installationId, pem] = appVariables.map((name) => env[name]?.trim());
  if (!appId || !installationId || !pem) {
    const missing = appVariables.filter((name) => !env[name]?.trim());
    const other = missing.length === appVariables.length ? `, or a token in ${tokenVariable}` : '';
    throw new UsageError(
      `GitHub needs an App${other}. For the App, set ${missing.join(', ')}: see docs/connect-your-services.md.`,
    );
  }
  if (!/^[1-9]\d*$/.test(installationId)) {
    throw new UsageError("GITHUB_APP_INSTALLATION_ID must be the number that ends the installation's address.");
  }
  try {
    // Environment files often hold a key on one line.
    const privateKey = createPrivateKey(pem.replaceAll('\\n', '\n')).export({ type: 'pkcs8', format: 'pem' });
    return { appId, installationId: Number(installationId), privateKey: String(privateKey) };
  } catch {
    throw new UsageError("GITHUB_APP_PRIVATE_KEY is no private key. Set it to the contents of the App's .pem file.");
  }
}

/** The App's installation. Its tokens are good for the one repository, whatever else the App is installed on. */
function appIdentity(settings: Settings, app: ReturnType<typeof readApp>, timing: Timing): Identity {
  // Callers share a token that is being minted, so no one caller's signal may end it.
  const fetch: typeof proxiedFetch = (url, init) =>
    proxiedFetch(url, { ...init, signal: AbortSignal.timeout(timing.requestMs) });
  const auth = createAppAuth({ ...app, request: request.defaults({ baseUrl: settings.apiUrl, request: { fetch } }) });

  async function mint(refresh: boolean): Promise<InstallationAccessTokenAuthentication> {
    try {
      const minted = await auth({ type: 'installation', repositoryNames: [settings.name], refresh });
      // The library caches even an answer that held no token, such as a proxy's page.
      if (minted.token === '' && !refresh) return mint(true);
      if (!minted.token) throw failure(outage, `${settings.apiUrl} answered, but not as GitHub's API does.`);
      return minted;
    } catch (error) {
      const found = apiFailure(error);
      const { status = 0 } = error as Failure;
      if (found.detail.kind === 'limit' || (found.detail.kind === 'outage' && status !== 401)) throw found;
      const remedies: Record<number, string> = {
        401: "Check GITHUB_APP_ID, GITHUB_APP_PRIVATE_KEY and this machine's clock.",
        404: 'Check GITHUB_APP_INSTALLATION_ID and forge.apiUrl.',
        422: `Install the App on ${settings.repository}.`,
      };
      const remedy = remedies[status] ?? "Check the App's installation.";
      const Kind = status === 401 ? CredentialRefused : ClassifiedError;
      throw new Kind({ kind: 'fatal' }, `The GitHub App got no token. ${found.message} ${remedy}`);
    }
  }

  async function token(signal: AbortSignal, refresh = false) {
    signal.throwIfAborted();
    return untilAborted(mint(refresh), signal);
  }

  return {
    isApp: true,
    async withToken(use, { signal, fresh, isRefusal }) {
      try {
        return await use((await token(signal, fresh)).token);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        const second = await token(signal, true);
        await sleep(timing.pauseMs);
        signal.throwIfAborted();
        return use(second.token);
      }
    },
    permissions: async (signal, refresh) => (await token(signal, refresh)).permissions,
  };
}
