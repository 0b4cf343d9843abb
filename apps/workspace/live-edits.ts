import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../../lib/git/repository.ts';
import type { Inspector } from '../services/inspection.ts';
import { commandsIn } from '../services/launch.ts';
import type { Layer } from './layer.ts';
import { fits } from './layers.ts';
import { workspaceLimits } from './limits.ts';
import type { App, Server } from './slot.ts';
import type { Tree } from './tree.ts';
import { changedPaths, isBuildSetting } from './tree-changes.ts';

/** No server is expected to read these. */
const isBesideTheApp = (path: string) => /\.(md|d\.ts|(test|spec)\.\w+)$|(^|\/)(tests?|__tests__|e2e)\//.test(path);
const mayShapeData = (path: string) => /migrat|schema|seed|model|entit|prisma|drizzle|\.sql$/i.test(path);

interface Served {
  repository: Repository;
  app: App;
  tree: Tree;
  layer?: Layer;
}

/** Brings a running dev server from one commit to another by editing its files, as a developer would. */
export function liveEdits({ repository, app, tree, layer }: Served, { ask }: Inspector) {
  let { entries } = tree;
  let isEdited = false;

  const needsRestart = (path: string) =>
    isBuildSetting(path) || (app.seed !== undefined && mayShapeData(path)) || existsSync(join(tree.largeFiles, path));

  const moveTo: Server['moveTo'] = async (commit) => {
    if (commandsIn(app).length > 0) return false;
    const next = await repository.listEntries(commit);
    const changed = changedPaths(entries, next);
    if (changed.length > workspaceLimits.liveEditsMax || changed.some(needsRestart)) return false;
    const isLink = [...entries, ...next].some(({ path, mode }) => !mode.startsWith('100') && changed.includes(path));
    if (isLink || (layer && !fits(layer, { commit, entries: next }))) return false;
    const read = async (path: string): Promise<[string, string | null]> => [
      path,
      (await repository.readFile(commit, path))?.toString('base64') ?? null,
    ];
    const answer = await ask({ kind: 'edit', files: await Promise.all(changed.map(read)) });
    isEdited ||= answer !== 'false';
    entries = answer === 'true' ? next : entries;
    return answer === 'true';
  };

  async function hasReadEdits() {
    if (!isEdited) return true;
    const unread = await ask({ kind: 'unread' })
      .then((answer) => JSON.parse(answer ?? 'null'))
      .catch(() => null);
    return Array.isArray(unread) && unread.every((path) => isBesideTheApp(String(path)));
  }

  return { moveTo, hasReadEdits, isEdited: () => isEdited };
}
