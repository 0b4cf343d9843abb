import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { copyExample } from './example.mjs';
import { fail, root, run, say } from './run.mjs';
import { setUp } from './setup.mjs';

const args = process.argv.slice(2);
const live = args.includes('--live');
if (args.some((arg) => arg !== '--live')) fail('Usage: npm start [-- --live]', 2);

setUp();

const folder = mkdtempSync(join(tmpdir(), 'issue-fixer-example-'));
const [shop, home, main] = [join(folder, 'shop'), join(folder, 'state'), join(root, 'dist', 'cli', 'main.js')];
copyExample(shop, { live });

say(`Fixing "Cart total ignores the coupon" in a copy of the example: ${shop}`);
if (live) say('Claude Code does the work, and spends real money.\n');
else {
  say('This plays recorded model answers and spends nothing. To use the model: npm start -- --live');
  say(
    `The log, browser, proof and git are real, ${process.platform === 'linux' ? 'as is the' : 'but there is no'} sandbox.`,
  );
  say('The first recorded fix is wrong, so you will see the proof refuse it.\n');
}

// A NATS_URL that is meant for a team's workers would put the example in their log.
const env = { ...process.env, ISSUE_FIXER_HOME: home, NATS_URL: undefined, SLACK_WEBHOOK_URL: undefined };
process.exitCode = run([process.execPath, main, 'fix', 'tickets/cart-total.md'], { cwd: shop, env });
if (process.exitCode !== 2)
  say(`\nTo look closer:\n  cd '${shop}'\n  ISSUE_FIXER_HOME='${home}' node '${main}' show cart-total`);
