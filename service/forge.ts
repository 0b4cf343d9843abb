import type { Forge } from '../adapters/forges/forge.ts';
import { type ForgeSettings, forgeKindOf, isLocalForge } from '../adapters/forges/kinds.ts';
import type { Repository } from '../lib/git/repository.ts';
import type { Config } from './config/schema.ts';
import type { Project } from './project.ts';

/** The configured forge. In shadow mode code still comes from it, and each fix becomes a local branch. */
export async function openForge({ root }: Project, config: Config, repository: Repository): Promise<Forge> {
  const open = (settings: ForgeSettings, readOnly: boolean) =>
    forgeKindOf(settings).open(settings, { env: process.env, checkout: root, repository, readOnly });
  if (!config.shadow || isLocalForge(config.forge)) return open(config.forge, false);
  // Only reads are named, so that a method which is added later cannot write outside.
  const { verify, defaultBranch, fetch, openPullRequests, mergedPullRequests, news } = await open(config.forge, true);
  return {
    ...(await open({ kind: 'git' }, false)),
    verify,
    defaultBranch,
    fetch,
    openPullRequests,
    mergedPullRequests,
    news,
  };
}
