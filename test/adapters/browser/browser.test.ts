import { expect, test } from 'vitest';
import { findBrowser } from '../../../adapters/browser/browser.ts';
import { UsageError } from '../../../adapters/errors.ts';

test('a missing browser is a usage error that names the remedy', async () => {
  await expect(findBrowser(undefined, '/nowhere')).rejects.toThrow(UsageError);
  await expect(findBrowser(undefined, '/nowhere')).rejects.toThrow(/apt install chromium/);
  await expect(findBrowser('/nowhere/chrome')).rejects.toThrow(/\/nowhere\/chrome is not a program/);
});
