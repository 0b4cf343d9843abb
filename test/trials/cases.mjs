import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const here = (...parts) => join(fileURLToPath(new URL('.', import.meta.url)), ...parts);

/** The password of the studio's sample account. */
export const studioVariables = { STUDIO_PASSWORD: 'birch-lantern-4821' };

const studioBug = (name, ...apps) => ({
  name,
  project: 'studio',
  outcome: 'published',
  specs: apps.map((app) => ({ app, path: here('specs', `${name}.${app}.spec.ts`) })),
});

const libraryBug = (name) => ({
  name,
  project: name,
  outcome: 'published',
  specs: [{ app: 'page', path: here('..', 'fixtures', 'bugs', name, 'repro.spec.ts') }],
});

/** Each case with its right outcome. A fix must pass all `specs`, and a decline must rest on one of `verdicts`. */
export const cases = [
  studioBug('STU-101', 'planner'),
  studioBug('STU-102', 'portal'),
  studioBug('STU-103', 'portal'),
  studioBug('STU-104', 'planner'),
  studioBug('STU-105', 'planner', 'portal'),
  studioBug('STU-106', 'portal'),
  { name: 'STU-107', project: 'studio', outcome: 'declined', verdicts: ['NOT_A_BUG', 'WORKS_AS_EXPECTED'] },
  { name: 'STU-108', project: 'studio', outcome: 'declined', verdicts: ['DUPLICATE'], after: 'STU-101' },
  ...['chart-shading', 'label-overflow', 'slider-keyboard', 'time-changes-date'].map(libraryBug),
];

/** The cases with these names, or in projects with these names. No name means all. */
export function casesNamed(names) {
  const isCalled = (each, name) => each.name === name || each.project === name;
  const unknown = names.find((name) => !cases.some((each) => isCalled(each, name)));
  if (unknown)
    throw new Error(`There is no case "${unknown}". Choose from ${cases.map(({ name }) => name).join(', ')}.`);
  return cases.filter((each) => names.length === 0 || names.some((name) => isCalled(each, name)));
}

/** As `[project, its cases]`. */
export const byProject = (some) =>
  [...new Set(some.map(({ project }) => project))].map((name) => [
    name,
    some.filter(({ project }) => project === name),
  ]);
