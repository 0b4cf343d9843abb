import { LRUCache } from 'lru-cache';
import { messageOf } from '../../../lib/errors.ts';
import type { Client } from './client.ts';
import { githubLimits } from './limits.ts';

/** Null once the account is deleted. */
export type Account = { __typename: string; login: string } | null;

/** Gives a function that tells whether an account is a person's with write access to the repository. */
export function writeAccess(client: Client) {
  const access = new LRUCache<string, boolean>({ max: githubLimits.accessKeptMax, ttl: githubLimits.accessKeptMs });
  return async (account: Account, signal: AbortSignal) => {
    if (account?.__typename !== 'User') return false;
    const known = access.get(account.login);
    if (known !== undefined) return known;
    const { permission } = await client
      .get<{ permission: string }>(`collaborators/${encodeURIComponent(account.login)}/permission`, {}, signal)
      .catch((error) => (messageOf(error).includes('answered 404') ? { permission: 'none' } : Promise.reject(error)));
    const answer = permission === 'admin' || permission === 'write';
    access.set(account.login, answer);
    return answer;
  };
}
