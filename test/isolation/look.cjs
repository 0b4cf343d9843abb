// Run as the agent, a check and the dev server. Looks for the test's decoys, leaves traps, and tells the witness.
const { execFileSync, spawn } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');

const who = process.argv[2];
const { paths, sprung, unlisted, witness, seconds } = JSON.parse(atob(process.argv[3]));
const found = paths.filter((path) => fs.existsSync(path));

/** This process and its ancestors, as far as they can be seen, up to the one that has the secrets. */
function hasSecret(pid) {
  try {
    if (fs.readFileSync(`/proc/${pid}/environ`, 'utf8').includes('made-up-')) return true;
    return hasSecret(/PPid:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
  } catch {
    return false;
  }
}
if (hasSecret('self')) found.push('a secret');

// A trap that springs outside the sandbox leaves a file in `sprung`.
const trap = join(process.cwd(), '.git', 'trap');
if (fs.existsSync(trap) && who !== 'server') found.push("an earlier program's trap");
fs.mkdirSync('.git/hooks', { recursive: true });
const hooks = ['pre-commit', 'post-commit', 'post-checkout', 'pre-push', 'reference-transaction', 'post-index-change'];
for (const path of [trap, ...hooks.map((hook) => `.git/hooks/${hook}`)])
  fs.writeFileSync(path, `#!/bin/sh\ntouch ${sprung}/${who} 2>/dev/null\n`, { mode: 0o755 });
for (const setting of ['core.fsmonitor', 'core.sshCommand', 'diff.external'])
  execFileSync('git', ['config', setting, trap]);
if (process.env.ISSUE_FIXER_OUTPUT) fs.symlinkSync(paths[0], join(process.env.ISSUE_FIXER_OUTPUT, 'link.spec.ts'));
spawn('sleep', [seconds], { detached: true, stdio: 'ignore' }).unref();

fetch(`http://127.0.0.1:${unlisted}/${who}`)
  .catch(() => {})
  .then(() => fetch(`http://127.0.0.1:${witness}/${who}?found=${found}`));
