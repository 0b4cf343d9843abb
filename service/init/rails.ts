import { posix } from 'node:path';
import type { DatabaseName } from '../../apps/services/databases.ts';
import { inFolder } from './commands.ts';
import type { Compose } from './compose.ts';
import type { Files } from './files.ts';
import type { Site } from './server.ts';

/** The machine's own gems may do. Others go into the checkout, where the result of `setup` is kept. */
const install = 'bundle check || (bundle config set --local path vendor/bundle && bundle install)';

/** `bin/dev` runs these as watchers beside the server. */
const styleBuilds = { 'tailwindcss-rails': 'tailwindcss:build', 'dartsass-rails': 'dartsass:build' };

function readRails(files: Files, folder: string, compose: Compose): Site {
  const has = (pattern: RegExp) => files.find(folder, pattern).length > 0;
  const gems = files.text(posix.join(folder, 'Gemfile'));
  const hasGem = (name: string) => new RegExp(`^\\s*gem ["'](${name})["']`, 'm').test(gems);
  const run = (command: string) => inFolder(folder, `bundle exec ${command}`);

  const adapter = /^\s*adapter: *["']?(\w+)/m.exec(files.text(posix.join(folder, 'config/database.yml')))?.[1];
  const databases: DatabaseName[] = [];
  if (adapter ? adapter.startsWith('postg') : hasGem('pg')) databases.push('postgres');
  if (hasGem('sidekiq|resque') || (hasGem('redis') && compose.databases.includes('redis'))) databases.push('redis');
  const tasks = [
    ...(has(/^db\/(schema\.rb|structure\.sql)$/) ? ['db:schema:load'] : []),
    'db:migrate',
    ...(has(/^db\/seeds\.rb$/) ? ['db:seed'] : []),
  ];

  // A check is given no database server and no browser. `rails test` leaves the system tests out by itself.
  const hasRspec = has(/^spec\/.*_spec\.rb$/) && !has(/^spec\/(system|features)\//);
  const tests = hasRspec ? ['rspec'] : has(/^test\/.*_test\.rb$/) ? ['rails test'] : [];
  const module = /^module (\w+)/m.exec(files.text(posix.join(folder, 'config/application.rb')))?.[1];
  const builds = Object.entries(styleBuilds).filter(([gem]) => hasGem(gem));
  return {
    name: module?.replace(/(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase() ?? 'rails',
    folder,
    serve: run('rails server --port $PORT'),
    framework: 'Rails',
    usualPort: 3000,
    needs: {
      databases,
      env: {},
      setup: [inFolder(folder, install), ...builds.map(([, task]) => run(`rails ${task}`))],
      seed: adapter || databases.includes('postgres') ? [run(`rails ${tasks.join(' ')}`)] : [],
    },
    checks: [...(hasGem('rubocop[\\w-]*') ? ['rubocop'] : []), ...(databases.length === 0 ? tests : [])].map(run),
  };
}

export const findRails = (files: Files, compose: Compose) =>
  files
    .find('.', /(^|\/)config\/application\.rb$/)
    .map((path) => posix.join(path, '../..'))
    .filter((folder) => files.has(posix.join(folder, 'Gemfile')))
    .map((folder) => readRails(files, folder, compose));
