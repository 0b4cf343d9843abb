import { packagePath } from '../../lib/package.ts';
import { shellWord } from '../../lib/text.ts';

const installedProfile = '/etc/apparmor.d/issue-fixer-bwrap';
const appArmorCommands = [
  `sudo install -m 644 ${shellWord(packagePath('apps', 'sandbox', 'bwrap.apparmor'))} ${installedProfile}`,
  `sudo apparmor_parser --replace ${installedProfile}`,
];

const lastResort = 'To run model-written code unconfined instead, set `sandbox: off` in the configuration.';

const remedies: [RegExp, string][] = [
  [
    /setting up uid map|RTM_NEWADDR/,
    `AppArmor keeps it from using user namespaces, as on Ubuntu 24.04. To allow that, run:\n  ${appArmorCommands.join('\n  ')}`,
  ],
  [
    /No permissions to creat|Creating new namespace failed/,
    'User namespaces are not allowed here. In Docker, add `--security-opt seccomp=unconfined`; elsewhere, set the sysctl `user.max_user_namespaces` above 0.',
  ],
  [/Failed to make \/ slave/, 'In Docker, add `--security-opt apparmor=unconfined`.'],
  [/Can't mount proc/, 'In Docker, add `--security-opt systempaths=unconfined`.'],
];

export function missingBubblewrap() {
  const remedy =
    process.platform === 'linux'
      ? 'Install it, for example with `apt install bubblewrap`.'
      : `It runs only on Linux, so use a virtual machine: see "macOS" in ${packagePath('docs', 'reference', 'deploying.md')}.`;
  return `The sandbox needs bubblewrap, and \`bwrap\` is not on PATH. ${remedy}\n${lastResort}`;
}

export function failedBubblewrap(output: string) {
  const remedy = remedies.find(([symptom]) => symptom.test(output))?.[1] ?? 'Check that it may use user namespaces.';
  return `The sandbox cannot start (${output.trim()}). ${remedy}\n${lastResort}`;
}
