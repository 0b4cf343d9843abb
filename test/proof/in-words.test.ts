import { expect, test } from 'vitest';
import { withoutCallLog } from '../../proof/in-words.ts';

test.each(['{\n  "a": "b"\n}', 'First\n\nSecond'])('a call log that quotes the lines %j is dropped whole', (value) => {
  const entry = `\n    9 × locator resolved to <pre>…</pre>\n      - unexpected value "${value}"`;
  const message = `Error: it failed\n\nCall log:\n  - waiting for it${entry}${entry}\n`;
  expect(withoutCallLog(message)).toBe('Error: it failed');
  expect(withoutCallLog(`${message}\nWhat follows`)).toBe('Error: it failed\n\nWhat follows');
});
