import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { basename, join } from 'node:path';
import { must, root } from './run.mjs';

/** Makes `folder` a git repository that holds the example. A `live` one has no recorded answers for a model to find. */
export function copyExample(folder, { live = false } = {}) {
  const leftOut = ['node_modules', 'dist', ...(live ? ['recorded'] : [])];
  cpSync(join(root, 'examples', 'shop'), folder, {
    recursive: true,
    filter: (path) => !leftOut.includes(basename(path)),
  });

  const config = join(folder, 'issue-fixer.yaml');
  if (live) writeFileSync(config, readFileSync(config, 'utf8').split('\n# Recorded answers')[0]);
  // There is a sandbox only on Linux. Recorded answers can do without; a model's may not.
  else if (process.platform !== 'linux') appendFileSync(config, 'sandbox: off\n');

  // The user's hooks, signing key and GIT_DIR have no part in this repository.
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) => must(['git', ...args], { cwd: folder, env });
  git('init', '--quiet', '--initial-branch=main');
  git('add', '.');
  git('-c', 'user.name=Fern & Clay', '-c', 'user.email=shop@example.test', 'commit', '--quiet', '-m', 'Open the shop');
}
