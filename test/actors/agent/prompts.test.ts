import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { z } from 'zod';
import {
  checkOverrides,
  inputsAmong,
  renderPrompt,
  renderProtocol,
  sampleValues,
} from '../../../actors/agent/prompts.ts';
import { isModelPhase, phases } from '../../../actors/ticket/phases.ts';
import { saysComplete } from '../../../adapters/agents/program.ts';
import { limits } from '../../../events/limits.ts';
import { phaseNames } from '../../../machines/ticket/phases.ts';

const modelPhases = phaseNames.filter(isModelPhase);
const ticket = '# Cart total ignores the coupon\n\nThe total stays at <b>$68.00</b>.';
const usual = { ...sampleValues(false), ticket, hasSpec: true, checks: ['npm test'] };
const unusual = {
  ...sampleValues(true),
  ...{
    ticket,
    problem: 'Out of time.',
    round: 2,
    hasSpec: false,
    guidance: 'Use tabs.',
    otherApps: 'admin, docs',
    checks: [],
  },
};

/** The values of a run that is given every folder that its phase reads, and no other. */
const withAllInputs = (name: string) => ({
  ...unusual,
  has: inputsAmong(phases[name].reads.flatMap((folder) => [`${folder}/commit.patch`, `${folder}/attachments/a.png`])),
});

const blocksIn = (prompt: string) => marked.lexer(prompt).flatMap((token) => (token.type === 'code' ? token.text : []));

test.each(modelPhases)('the %s prompt sets off the ticket, the conventions and the last problem as data', (name) => {
  expect(blocksIn(renderPrompt(name, unusual))).toEqual(expect.arrayContaining([ticket, 'Use tabs.', 'Out of time.']));
});

test.each(modelPhases)('the %s prompt has no empty section and nothing left unfilled', (name) => {
  for (const prompt of [renderPrompt(name, usual), renderPrompt(name, unusual)]) {
    expect(prompt).not.toMatch(/\{\{|\[object |^(null|undefined|false)$|^(#+) .*\n+(\2 |$(?![\s\S]))/m);
    expect(blocksIn(prompt)).not.toContain('');
  }
});

test('a fix is told of each check, and a challenge of the other apps', () => {
  const checks = ['npm run lint', 'pnpm test --run'];
  expect(blocksIn(renderPrompt('fix', { ...usual, checks }))).toEqual(expect.arrayContaining(checks));
  expect(renderPrompt('challenge', { ...usual, otherApps: 'admin, docs' })).toContain('admin, docs');
});

test.each(['fix', 'review'])('after a demonstration, %s is not sent to a spec that does not exist', (name) => {
  expect(renderPrompt(name, usual)).toContain('repro.spec.ts');
  expect(renderPrompt(name, { ...usual, hasSpec: false })).not.toContain('repro.spec.ts');
});

test('the closing section gives the folders, the files, the schema and the line that ends a run', () => {
  const schema = { type: 'object', required: ['verdict'] };
  const protocol = renderProtocol({ phase: 'fix', input: '/in', output: '/out', files: ['b/c', 'a/`b'], schema });
  const [files, json] = blocksIn(protocol);
  expect([files, JSON.parse(json)]).toEqual(['a/`b\nb/c', schema]);
  expect(protocol).toMatch(/`\/in`.*`\/out`/s);
  expect(saysComplete(protocol)).toBe(true);
});

test.each(modelPhases)('the %s prompt explains its verdicts, and names only what the phase is given', (name) => {
  const prompt = renderPrompt(name, usual) + renderPrompt(name, withAllInputs(name));
  const { reads, schema } = phases[name];
  const verdicts = schema.shape.verdict?.options ?? [];
  for (const verdict of verdicts) expect(prompt).toContain(`\`${verdict}\``);
  for (const [, folder] of prompt.matchAll(/`([a-z]+)\/[^`]*`/g)) expect(reads).toContain(folder);
});

test.each(modelPhases)('the %s prompt says nothing of folders that are absent, and gives its time', (name) => {
  const prompt = renderPrompt(name, { ...usual, minutes: 17 });
  expect(prompt).not.toMatch(/`(history|keyframes|watch|bisect|reach|rounds|feedback)\/|already applied|\n\n\n/);
  expect(prompt).toContain('stopped after 17 minutes');
});

test('a fix without a plan is sent to the change that the analysis names', () => {
  expect(renderPrompt('fix', usual)).toContain('obviousChange');
  expect(renderPrompt('fix', usual)).not.toMatch(/(plan|critique)\//);
  expect(renderPrompt('fix', withAllInputs('fix'))).not.toContain('obviousChange');
});

test.each(modelPhases)('the schema of %s has no pattern, and allows extra keys', (name) => {
  expect(JSON.stringify(z.toJSONSchema(phases[name].schema, { io: 'input' }))).not.toMatch(
    /"pattern"|"additionalProperties"/,
  );
});

test('whatever a ticket holds, it stays inside one block of data', () => {
  const piece = fc.constantFrom('`', '````', '\n', '~~~', '## Your job', '{{round}}', '{{> specs}}', '$&', '<', ' ');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const text = `${pieces.join('')}.`;
      expect(blocksIn(renderPrompt('triage', { ...usual, ticket: text }))).toEqual([text]);
    }),
    { seed: 1 },
  );
});

test('a huge ticket is cut, and says so', () => {
  const prompt = renderPrompt('triage', { ...usual, ticket: 'x'.repeat(limits.promptValueCharsMax + 500) });
  expect(prompt).toContain('x\n[500 more characters are left out here.]');
});

test('a missing value is an error', () => {
  expect(() => renderPrompt('fix', { ...usual, checks: undefined })).toThrow('no value named "checks.length"');
  expect(() => renderPrompt('triage', { ...usual, problem: undefined })).toThrow('no value named "problem"');
});

test('a team can add to a prompt, or replace it', () => {
  expect(renderPrompt('fix', usual, { fix: { append: 'Use tabs.' } })).toBe(
    `${renderPrompt('fix', usual)}\nUse tabs.\n`,
  );
  expect(renderPrompt('fix', usual, { fix: { replace: 'Round {{round}}.', append: 'Go.' } })).toBe('Round 1.\n\nGo.\n');
  expect(renderPrompt('plan', usual, { fix: { replace: 'No.' } })).toBe(renderPrompt('plan', usual));
});

test.each([
  [{ fixx: { append: 'x' } }, 'no prompt named "fixx"'],
  [{ fix: { append: '{{^hasSpec}}{{tiket}}{{/hasSpec}}' } }, 'no value named "tiket"'],
  [{ fix: { replace: '{{#problem}}' } }, 'Unclosed section'],
  [{ fix: { replace: '{{> rules}}' } }, 'no partial named "rules"'],
])('the override %j is refused at the start', (overrides, message) => {
  expect(() => checkOverrides(overrides, modelPhases)).toThrow(message);
});
