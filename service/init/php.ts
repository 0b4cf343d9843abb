import { posix } from 'node:path';
import type { Files } from './files.ts';
import type { Site } from './server.ts';

export const composerInstall = 'composer install --no-interaction';
export const composerHosts = ['repo.packagist.org', 'api.github.com'];

/** PHP's own server gives every address that is no file to index.php, which is all that most frameworks need. */
export function findPhp(files: Files): Site[] {
  const index = ['public', 'web', 'www', 'htdocs', '.']
    .map((folder) => posix.join(folder, 'index.php'))
    .find(files.has);
  if (!index) return [];
  const { name = 'php', require = {} } = files.json<{ name: string; require: object }>('composer.json');
  // `php` and `ext-gd` are the machine's.
  const needsPackages = Object.keys(require).some((each) => each.includes('/')) && !files.has('vendor/autoload.php');
  return [
    {
      name: posix.basename(name),
      folder: '.',
      serve: `php -S 127.0.0.1:$PORT -t ${posix.dirname(index)}`,
      framework: 'PHP',
      usualPort: 8000,
      needs: { databases: [], env: {}, setup: needsPackages ? [composerInstall] : [], seed: [] },
      checks: [],
    },
  ];
}
