import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { fail, must, root, run, say } from './run.mjs';

/** Each package, and the programs of which one shows that it is not needed. */
const needs = {
  'nats-server': ['nats-server'],
  chromium: ['chromium-headless-shell', 'chrome-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'],
  ffmpeg: ['ffmpeg'],
  ...(process.platform === 'linux' && { bubblewrap: ['bwrap'], strace: ['strace'] }),
};

/** Tests also click in a real window, join hosts in a network, make certificates, run databases and a workflow, and check metrics. */
const testNeeds = {
  chromium: needs.chromium.filter((name) => !name.includes('headless')),
  xvfb: ['Xvfb'],
  xdotool: ['xdotool'],
  iproute2: ['ip'],
  openssl: ['openssl'],
  curl: ['curl'],
  postgresql: ['pg_ctlcluster'],
  'redis-server': ['redis-server'],
  promtool: ['promtool'],
};

const aptHas = (name) => /Candidate: \d/.test(output('apt-cache', 'policy', name));

/** `browser` gives the packages for Chromium: none where there is no usable one, as on Ubuntu and macOS. */
const managers = {
  'apt-get': {
    refresh: ['update', '-qq'],
    install: ['install', '-y', '-qq', '--no-install-recommends'],
    browser: () =>
      aptHas('chromium') ? ['chromium', 'chromium-headless-shell', 'fonts-liberation'].filter(aptHas) : [],
  },
  dnf: { install: ['install', '-y'], browser: () => ['chromium'], names: { ffmpeg: 'ffmpeg-free' } },
  pacman: { install: ['-S', '--needed', '--noconfirm'], browser: () => ['chromium'] },
  apk: { install: ['add'], browser: () => ['chromium'] },
  brew: { install: ['install'], browser: () => [], asUser: true },
};

const downloads = join(root, 'node_modules', '.cache', 'browsers');

const output = (program, ...args) =>
  spawnSync(program, args, { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C' } }).stdout ?? '';

function isOnPath(program) {
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  // A snap cannot start inside the sandbox.
  const isSnap = program.startsWith('chromium') && existsSync('/snap/bin/chromium');
  return !isSnap && paths.some(existsSync);
}

const missing = () => Object.keys(needs).filter((name) => !needs[name].some(isOnPath));

function extendPath() {
  const downloaded = existsSync(downloads) ? readdirSync(downloads, { recursive: true }) : [];
  const shell = downloaded.find((path) => basename(path) === 'chrome-headless-shell');
  // Debian puts nats-server in /usr/sbin, which is not on an ordinary user's PATH.
  process.env.PATH = [process.env.PATH, '/usr/sbin', ...(shell ? [dirname(join(downloads, shell))] : [])].join(
    delimiter,
  );
}

function installPackages(wanted) {
  const program = Object.keys(managers).find(isOnPath);
  if (!program) fail(`Missing: ${wanted.join(', ')}. No known package manager is here, so install them yourself.`);
  const { refresh, install, browser, names = {}, asUser } = managers[program];
  const needsSudo = !asUser && process.getuid() !== 0;
  if (needsSudo && !isOnPath('sudo')) fail(`Missing: ${wanted.join(', ')}. Install them as root with ${program}.`);

  say(`Missing: ${wanted.join(', ')}. Installing with ${program}${needsSudo ? ', through sudo' : ''}.`);
  const manager = [...(needsSudo ? ['sudo'] : []), '/usr/bin/env', 'DEBIAN_FRONTEND=noninteractive', program];
  // One unreachable source fails the refresh, though the others may have all that we need.
  if (refresh) run([...manager, ...refresh]);
  // Before Debian 13, promtool comes only with the server.
  const packageOf = (name) => (name === 'promtool' && !aptHas(name) ? 'prometheus' : (names[name] ?? name));
  const packages = wanted.flatMap((name) => (name === 'chromium' ? browser() : packageOf(name)));
  if (packages.length > 0) must([...manager, ...install, ...packages]);
}

function downloadBrowser() {
  say(`This system has no Chromium package that works here. Downloading Playwright's build into ${downloads}.`);
  const env = { ...process.env, PLAYWRIGHT_BROWSERS_PATH: downloads };
  must(['npx', 'playwright', 'install', '--with-deps', 'chromium-headless-shell'], { env });
  extendPath();
}

/** Installs the programs that are missing, and leaves all of them on this process's PATH. */
export function installPrograms({ forTests = false } = {}) {
  if (forTests && isOnPath('apt-get')) Object.assign(needs, testNeeds);
  extendPath();
  if (missing().length > 0) installPackages(missing());
  if (missing().includes('chromium')) downloadBrowser();
  if (missing().length > 0) fail(`Still missing: ${missing().join(', ')}. Install them, and put them on the PATH.`);
}
