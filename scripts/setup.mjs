import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installPrograms } from './programs.mjs';
import { fail, must, root, say } from './run.mjs';

const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), 'utf8'));

function checkNode() {
  const oldest = readJson('package.json').engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0)
    fail(`This is Node ${process.versions.node}. Install Node ${oldest} or later.`);
}

const hasPackages = () =>
  Object.entries(readJson('package-lock.json').packages).every(
    ([path, { version, optional, devOptional }]) =>
      optional ||
      devOptional ||
      (existsSync(join(root, path, 'package.json')) && readJson(path, 'package.json').version === version),
  );

/** Makes a fresh clone ready to run. It does nothing but build when all is there. */
export function setUp(options) {
  checkNode();
  if (!hasPackages()) {
    say('Installing the npm packages.');
    const verb = existsSync(join(root, 'node_modules')) ? 'install' : 'ci';
    must(['npm', verb, '--include=dev', '--no-audit', '--no-fund'], { stdio: ['inherit', 2, 2] });
  }
  installPrograms(options);
  must(['npm', 'run', '--silent', 'build']);
}
