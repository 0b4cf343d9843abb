import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../lib/package.ts';
import { counter } from '../support/counter-app.ts';
import { makeProject } from '../support/project.ts';

const club = (...path: string[]) => packagePath('examples', 'club', ...path);

test('the five tickets of the full-stack example are published', { timeout: 2_400_000 }, async () => {
  const paths = execFileSync('git', ['ls-files'], { cwd: club(), encoding: 'utf8' }).trim().split('\n');
  const project = await makeProject({
    files: {
      ...Object.fromEntries([...Object.keys(counter.files), 'tickets/twos.md'].map((path) => [path, null])),
      ...Object.fromEntries(paths.map((path) => [path, readFileSync(club(path), 'utf8')])),
    },
  });
  // In one process and one slot, the tickets share the install, the seed and the base's compiled pages.
  project.write({ 'issue-fixer.yaml': `${readFileSync(club('issue-fixer.yaml'), 'utf8')}slots: 1\n` });

  const { tickets, stderr } = await project.fix(...paths.filter((path) => path.startsWith('tickets/')));

  const endings = tickets.map(({ key, outcome, attempts, rounds }) => [key, outcome, attempts, rounds]);
  expect(endings.toSorted(), stderr).toEqual(
    ['booking-time', 'member-search', 'open-studio', 'save-profile', 'seats-left'].map((key) => [
      key,
      'published',
      1,
      1,
    ]),
  );
  const evidence = (path: string) => readFileSync(`${project.home}/evidence/${path}`, 'utf8');
  expect(evidence('open-studio/runs.txt')).toMatch(/## Server output.*Cannot read properties of null/s);
  expect(evidence('booking-time/runs.txt')).toContain('Hydration failed');
  expect(evidence('seats-left/description.md')).toContain('`npm test` passes.');
  // Next.js's own traffic is neither a write nor something that we kept from the app.
  const keysWith = (text: string) =>
    tickets.map(({ key }) => key).filter((key) => evidence(`${key}/runs.txt`).includes(text));
  expect(keysWith('the spec writes').filter((key) => key !== 'save-profile')).toEqual([]);
  expect(keysWith('Issue-Fixer blocked')).toEqual([]);
  // These proofs last long enough for a run to end well before its phase does.
  expect(stderr).toMatch(/^· .*(confirm|validate) .* run \d of 3 with(out)? the fix (passed|failed) in/m);
});
