import { createHash } from 'node:crypto';
import { shellWord } from '../text.ts';
import { gitLimits } from './limits.ts';
import type { Exclusive } from './lock.ts';
import { type Remote, RemoteError, type Repository } from './repository.ts';
import { type Git, GitError, inertSettings, line, settingsEnv } from './run.ts';

const networkVariables = /^((https?|all|no)_proxy|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR))$/i;

const fetchFlags = ['--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];

const isFolder = (remote: Remote) => remote.url.startsWith('/');

// For a remote that is a folder, git starts the other side itself, and passes it none of our settings.
const otherSide = (program: 'upload-pack' | 'receive-pack', { hooks = [] }: Remote) => {
  const env = settingsEnv({
    ...inertSettings,
    ...Object.fromEntries(hooks.map((name) => [`hook.${name}.enabled`, 'false'])),
    'safe.directory': '*',
    'core.alternateRefsCommand': 'true',
    'receive.denyCurrentBranch': 'refuse',
    'receive.denyDeleteCurrent': 'refuse',
    'receive.autoGc': 'false',
  });
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`);
  return `--${program}=${assignments.join(' ')} git ${program}`;
};

export function transfers(
  git: Git,
  exclusive: Exclusive,
): Pick<Repository, 'fetch' | 'fetchAll' | 'listBranches' | 'push'> {
  async function transfer(
    command: 'fetch' | 'ls-remote' | 'push',
    remote: Remote,
    args: string[],
    signal: AbortSignal,
  ) {
    const local = isFolder(remote) ? [otherSide(command === 'push' ? 'receive-pack' : 'upload-pack', remote)] : [];
    try {
      return await git([command, '--quiet', ...local, ...args], {
        signal,
        timeoutMs: gitLimits.remoteMs,
        moreSettings: remote.login?.settings,
        env:
          remote.login?.env ??
          Object.fromEntries(Object.entries(process.env).filter(([name]) => networkVariables.test(name))),
        settings: {
          // Git would send the header on to the new host.
          'http.followRedirects': remote.authorization ? 'false' : 'initial',
          'http.lowSpeedLimit': '1',
          'http.lowSpeedTime': String(gitLimits.silenceMs / 1000),
          ...(remote.authorization && { 'http.extraHeader': `Authorization: ${remote.authorization}` }),
        },
      });
    } catch (error) {
      throw error instanceof GitError ? new RemoteError(error.message) : error;
    }
  }

  async function listBranches(remote: Remote, signal: AbortSignal): Promise<string[]> {
    const listing = await transfer('ls-remote', remote, ['--heads', '--', remote.url], signal);
    const branches = listing.toString().match(/(?<=\trefs\/heads\/)[^\n]+/g);
    // Git takes any web page, such as a proxy's, for a repository with no branches.
    if (!branches && !isFolder(remote)) throw new RemoteError(`${remote.url} answered with no branch at all.`);
    return [...(branches ?? [])];
  }

  return {
    fetch: (remote, branch, signal) =>
      exclusive(async () => {
        // Hashed, since `a` and `a/b`, or `a` and `A`, can follow each other on the remote but would collide here.
        const ref = `refs/fetched/${createHash('sha1').update(branch).digest('hex')}`;
        const source = /^[\da-f]{40}$/.test(branch) ? branch : `refs/heads/${branch}`;
        const depth = remote.tipOnly ? '--depth=1' : '--update-shallow';
        try {
          await transfer('fetch', remote, [...fetchFlags, depth, '--', remote.url, `+${source}:${ref}`], signal);
        } catch (error) {
          if (error instanceof RemoteError && /not our ref|unadvertised object/.test(error.message)) return null;
          const isMissing = error instanceof RemoteError && error.message.includes("fatal: couldn't find remote ref");
          if (isMissing && (isFolder(remote) || !(await listBranches(remote, signal)).includes(branch))) return null;
          throw error;
        }
        return line(await git(['rev-parse', '--verify', ref]));
      }, signal),

    fetchAll: (remote, signal) =>
      exclusive(async () => {
        await transfer(
          'fetch',
          remote,
          [...fetchFlags, '--prune', '--', remote.url, '+refs/heads/*:refs/heads/*'],
          signal,
        );
      }, signal),

    listBranches,

    // A push to a URL changes nothing on our side, so one that hangs holds up no other ticket.
    async push(remote, { branch, commit, expected }, signal) {
      const ref = `refs/heads/${branch}`;
      const lease = `--force-with-lease=${ref}:${expected ?? ''}`;
      await transfer('push', remote, [lease, '--', remote.url, `${commit ?? ''}:${ref}`], signal);
    },
  };
}
