import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { UsageError } from '../../lib/errors.ts';
import { findCheckout } from '../../lib/git/checkout.ts';
import { writeNewFile } from '../../lib/new-file.ts';
import { exit } from '../../service/exit.ts';
import type { FoundApp } from '../../service/init/apps.ts';
import { readFiles } from '../../service/init/files.ts';
import { describeUnsupported, renderConfig, renderSchema, schemaName } from '../../service/init/render.ts';
import { type Survey, survey } from '../../service/init/survey.ts';
import type { GlobalOptions } from '../../service/project.ts';
import { askPerson } from '../questions.ts';
import { print, printable } from '../terminal.ts';

const describeApp = ({ name, serve, framework, services, seed }: FoundApp) => [
  `App     ${name} (${framework ?? 'not recognised'}): ${serve}`,
  ...(services ?? []).map((each) => `  With  ${typeof each === 'string' ? each : `${each.run}, on port ${each.port}`}`),
  ...(seed ? [`  Seed  ${seed}`] : []),
];

function describeNext({ tracker, usesTracker }: Survey) {
  const doctor = 'Next, run `issue-fixer doctor`. It tries what is committed on your default branch.';
  if (!tracker) return [doctor];
  const steps = tracker.steps.map((step) => `  ${step}`);
  if (usesTracker) return ["Next, with your model's key set:", ...steps];
  return [
    doctor,
    '',
    "To go from this repository's issues to pull requests, uncomment the last `tracker` line and `forge`. Then:",
    ...steps,
  ];
}

function describe(found: Survey, written: string[]) {
  const { apps, setup, checks, playwright } = found;
  return [
    ...apps.flatMap(describeApp),
    `Setup   ${setup?.command ?? 'none'}`,
    `Checks  ${checks.join(', ') || 'none'}`,
    ...(playwright ? [`Suite   ${playwright.config}`] : []),
    '',
    ...describeUnsupported(found),
    `Wrote ${written.map((path) => relative('.', path)).join(' and ')}.`,
    ...describeNext(found),
  ].join('\n');
}

export async function init(options: GlobalOptions & { schema?: boolean }) {
  if (options.schema) {
    await print(renderSchema().trimEnd());
    return exit.done;
  }
  const root = await findCheckout(process.cwd());
  const configPath = resolve(options.config ?? join(root, 'issue-fixer.yaml'));
  const taken = new UsageError(`${configPath} already exists, and was left as it is. To start again, move it away.`);
  if (existsSync(configPath)) throw taken;

  const found = survey(await readFiles(root));
  const isAttended = process.stdin.isTTY && process.stderr.isTTY && !options.json;
  const settled = isAttended ? await askPerson(found) : found;

  if (!(await writeNewFile(configPath, renderConfig(settled)))) throw taken;
  const schemaPath = join(dirname(configPath), schemaName);
  const written = (await writeNewFile(schemaPath, renderSchema())) ? [configPath, schemaPath] : [configPath];
  await print(options.json ? JSON.stringify({ written, ...settled }) : printable(describe(settled, written)));
  return exit.done;
}
