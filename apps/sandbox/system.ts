import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { packagePath } from '../../lib/package.ts';
import { isWithin, listFolder } from './folders.ts';
import { linkTools } from './tools.ts';

export const homeInside = '/run/sandbox/home';
export const relayInside = '/run/sandbox/relay.mjs';
const binInside = '/run/sandbox/bin';

const systemFolders = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];
const systemPath = ['/usr/local/bin', '/usr/bin', '/bin'];

/** The rest of /etc can hold passwords, keys and tokens, which root could read. */
const harmlessSettings = [
  ...['alternatives', 'ld.so.cache', 'os-release', 'localtime', 'mime.types', 'protocols', 'services'],
  ...['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'ca-certificates', 'crypto-policies'],
  ...['pki/ca-trust', 'pki/tls/certs', 'pki/tls/cert.pem', 'pki/tls/openssl.cnf'],
  ...['fonts', 'chromium', 'chromium.d'],
].map((name) => `/etc/${name}`);

/** Without these, PHP has no extensions and Java does not start. Their other settings can hold passwords. */
const findLanguageSettings = () => [
  '/etc/php.d',
  ...listFolder('/etc/php').flatMap((version) => [
    `/etc/php/${version}/mods-available`,
    `/etc/php/${version}/cli/conf.d`,
  ]),
  ...listFolder('/etc')
    .filter((name) => /^java-\d+-openjdk$/.test(name))
    .flatMap((name) =>
      listFolder(`/etc/${name}`).flatMap((each) => (each === 'management' ? [] : `/etc/${name}/${each}`)),
    ),
];

/** Without it, every browser reads every font at its start. */
const fontCache = '/var/cache/fontconfig';

/** Where npm keeps its machine-wide settings, tokens included. */
const privateSettings = ['/usr/etc', '/usr/local/etc'];

/** Root is shown as an ordinary user, since programs such as PostgreSQL refuse to run as root. */
const [uid, gid] = [process.getuid?.() || 1000, process.getgid?.() || 1000];

async function writeSettings(folder: string) {
  const files = {
    passwd: `sandbox:x:${uid}:${gid}::${homeInside}:/bin/sh\n`,
    group: `sandbox:x:${gid}:\n`,
    hosts: '127.0.0.1 localhost sandbox\n::1 localhost\n',
    'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files\n',
  };
  await mkdir(folder);
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(folder, name), text)));
  return Object.keys(files).flatMap((name) => ['--ro-bind', join(folder, name), `/etc/${name}`]);
}

export interface SystemOptions {
  /** Ours, for the files that every sandbox shares. */
  folder: string;
  path: string;
  home: string;
  read: string[];
  hide: string[];
}

/** The part of the file system that every confined program sees, as Bubblewrap's flags, with its tmpfs mounts and `PATH`. */
export async function describeSystem({ folder, path, home, read, hide }: SystemOptions) {
  const system = systemFolders.filter((each) => existsSync(each));
  const isInSystem = (each: string) => system.some((root) => isWithin(root, each));
  const secrets = [home, ...hide, ...privateSettings]
    .filter((each) => existsSync(each))
    .map((each) => realpathSync(each));
  const hiddenWithin = (roots: string[]) =>
    secrets.filter((each) => roots.some((root) => each !== root && isWithin(root, each)));
  const hidden = hiddenWithin(system);
  const isVisible = (each: string) => isInSystem(each) && !hidden.some((root) => isWithin(root, each));
  const tools = await linkTools(join(folder, 'bin'), path, home);
  const settings = [...harmlessSettings, ...findLanguageSettings(), fontCache].filter((each) => existsSync(each));
  const bound = (paths: string[]) =>
    [...new Set(paths)].filter((each) => !isVisible(each)).flatMap((each) => ['--ro-bind', each, each]);
  const covered = (paths: string[]) => paths.flatMap((each) => ['--tmpfs', each]);

  const flags = [
    ...['--uid', String(uid), '--gid', String(gid)],
    ...system.flatMap((each) =>
      lstatSync(each).isSymbolicLink() ? ['--symlink', readlinkSync(each), each] : ['--ro-bind', each, each],
    ),
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--tmpfs', homeInside],
    // Root passes the kernel's access checks there even without capabilities.
    ...(process.getuid?.() === 0 ? ['--ro-bind', '/proc/sys', '/proc/sys'] : []),
    ...covered(hidden),
    ...bound([...settings, ...read]),
    ...covered(hiddenWithin(read)),
    ...bound(tools),
    ...(await writeSettings(join(folder, 'etc'))),
    ...['--ro-bind', join(folder, 'bin'), binInside],
    ...['--ro-bind', packagePath('dist', 'apps', 'sandbox', 'network', 'relay.js'), relayInside],
  ];
  const usable = path.split(delimiter).filter((each) => isVisible(each) || read.some((root) => isWithin(root, each)));
  const memoryFolders = ['/dev', ...new Set(flags.filter((_, index) => flags[index - 1] === '--tmpfs'))];
  return { flags, memoryFolders, path: [...new Set([binInside, ...usable, ...systemPath])].join(delimiter) };
}
