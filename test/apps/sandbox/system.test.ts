import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeSandbox } from './support.ts';

test.runIf(existsSync('/usr/bin/php'))("PHP has the machine's extensions, and not its php.ini", async () => {
  const { stdoutOf } = await makeSandbox();
  expect(await stdoutOf('/usr/bin/php -m')).toBe(execFileSync('/usr/bin/php', ['-m'], { encoding: 'utf8' }).trim());
  expect(await stdoutOf('find /etc -name php.ini')).toBe('');
});

test.runIf(existsSync('/usr/bin/keytool'))('Java finds its security settings', async () => {
  const { run } = await makeSandbox();
  const makeKey = '/usr/bin/keytool -genseckey -keyalg AES -keysize 128 -keystore /tmp/keys -storepass made-up';
  expect(await run(makeKey)).toMatchObject({ exitCode: 0 });
});
