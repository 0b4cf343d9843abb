import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { recordedFolder } from './places.mjs';
import { source } from './source.mjs';

const { patchScript, shellWord } = source;

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const writeJson = (path, value) => writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);
const outcomePath = (name) => join(recordedFolder, name, 'outcome.json');
const decoding = (path) => `base64 -d <<<'${readFileSync(path, 'base64')}'`;

export const hashOf = (prompt) => createHash('sha256').update(prompt).digest('hex');

/** A case's recorded answers, in order. */
export function answersOf(name) {
  const folder = join(recordedFolder, name);
  return (existsSync(folder) ? readdirSync(folder).sort() : [])
    .map((entry) => join(folder, entry))
    .filter((answer) => existsSync(join(answer, 'phase.json')))
    .map((answer) => ({ folder: answer, ...readJson(join(answer, 'phase.json')) }));
}

export const outcomeOf = (name) => (existsSync(outcomePath(name)) ? readJson(outcomePath(name)) : null);

export const forget = (name) => rmSync(join(recordedFolder, name), { recursive: true, force: true });

export function recordOutcome({ key, outcome, reason, rounds, agentRuns }) {
  mkdirSync(join(recordedFolder, key), { recursive: true });
  writeJson(outcomePath(key), { outcome, reason, rounds, agentRuns });
}

/** Keeps the output files that the product keeps, and in `fix` the patch. */
export async function recordAnswer(phase, outputs) {
  const patch = phase.name === 'fix' && (await phase.sh(`sh -c ${shellWord(patchScript)} 2>/dev/null`)).printed;
  const number = String(answersOf(phase.ticket).length + 1).padStart(2, '0');
  const folder = join(recordedFolder, phase.ticket, `${number}-${phase.name}`);
  mkdirSync(join(folder, 'output'), { recursive: true });
  for (const [name, content] of Object.entries(outputs)) {
    if (/^(result\.json|[^/]+\.spec\.ts)$/.test(name)) writeFileSync(join(folder, 'output', name), content, 'base64');
  }
  if (patch) writeFileSync(join(folder, 'fix.patch'), patch, 'base64');
  writeJson(join(folder, 'phase.json'), { phase: phase.name, round: phase.round, promptSha256: hashOf(phase.prompt) });
}

/** Answers a phase from a recording, and ends it. */
export async function play(phase, { folder }) {
  const [output, patch] = [join(folder, 'output'), join(folder, 'fix.patch')];
  const script = [
    'set -e',
    ...readdirSync(output).map((name) => `${decoding(join(output, name))} >"$ISSUE_FIXER_OUTPUT"/${shellWord(name)}`),
    ...(existsSync(patch) ? [`${decoding(patch)} | git apply --whitespace=nowarn`] : []),
  ];
  const { status, printed } = await phase.sh(script.join('\n'));
  if (status !== 0) throw new Error(`${folder} could not be played: ${Buffer.from(printed, 'base64')}`);
  phase.finish();
}
