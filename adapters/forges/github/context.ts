import { RemoteError, type Repository } from '../../../lib/git/repository.ts';
import { hasOurCommitter, type Names, type RemoteBranches, remoteBranches, type WithRemote } from '../branches.ts';
import { writeAccess } from './access.ts';
import { apiClient, type Client } from './client.ts';
import { gitFailure, isForbidden, isUnauthorized } from './failures.ts';
import { type Identity, openIdentity } from './identity.ts';
import type { GitHubOptions } from './kind.ts';
import { githubLimits, type Timing } from './limits.ts';
import { readSettings, type Settings } from './settings.ts';

/** GitHub's API, for one repository. */
export interface Api {
  settings: Settings;
  identity: Identity;
  client: Client;
  mayWrite: ReturnType<typeof writeAccess>;
}

/** What every part of the GitHub forge works with. */
export interface Context extends Api {
  repository: Repository;
  branches: RemoteBranches;
}

/** Throws `UsageError` for a wrong setting or a missing credential. Makes no request. */
export function connectApi(options: GitHubOptions, env: NodeJS.ProcessEnv, timing: Timing = githubLimits): Api {
  const settings = readSettings(options);
  const identity = openIdentity(settings, env, timing);
  const client = apiClient(settings, identity, timing);
  return { settings, identity, client, mayWrite: writeAccess(client) };
}

export const gitAuthorization = (token: string) => `Basic ${btoa(`x-access-token:${token}`)}`;

/** Whether a commit's names are as we wrote them, or as GitHub did when it signed the commit for us. */
export const hasOurNames = ({ identity, settings }: Api, commit: Names) =>
  hasOurCommitter(commit) ||
  (commit.committerName.startsWith('GitHub') &&
    (identity.isApp ? commit.authorName.endsWith('[bot]') : settings.signCommits));

export function connectGit(api: Api, repository: Repository): Context {
  const isRefusal = (error: unknown) =>
    error instanceof RemoteError && (isUnauthorized(error.message) || isForbidden(error.message));
  const withRemote: WithRemote = (transfer, signal, purpose) =>
    api.identity
      .withToken((token) => transfer({ url: api.settings.gitUrl, authorization: gitAuthorization(token) }), {
        signal,
        fresh: purpose === 'push',
        isRefusal,
      })
      .catch((error) => {
        throw error instanceof RemoteError ? gitFailure(error.message) : error;
      });
  const branches = remoteBranches(repository, withRemote, (commit) => hasOurNames(api, commit));
  return { ...api, repository, branches };
}

/** Reads `fields` of the configured repository. They may use `$branch`. */
export async function readRepository<T>(
  { client, settings }: Api,
  fields: string,
  signal: AbortSignal,
  branch?: string,
) {
  const parameters = `$owner: String!, $name: String!${branch === undefined ? '' : ', $branch: String!'}`;
  const text = `query(${parameters}) { repository(owner: $owner, name: $name) { ${fields} } }`;
  const { owner, name } = settings;
  return (await client.query<{ repository: T }>(text, { owner, name, branch }, signal)).repository;
}
