import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isModelPhase, phases } from '../../actors/ticket/phases.ts';
import { packagePath } from '../../lib/package.ts';
import { descendants } from '../../machines/state.ts';
import { ticketMachine } from '../../machines/ticket/machine.ts';
import { phaseNames, phasesIn, stageNames } from '../../machines/ticket/phases.ts';
import { loops, stages } from '../../machines/ticket/routes.ts';

const code = (names: string[]) => names.map((name) => `\`${name}\``).join(', ');

function table() {
  const rows = phaseNames.map((name) => {
    const { summary, verdicts, minutes } = phases[name];
    return `| \`${name}\` | ${isModelPhase(name) ? 'model' : 'code'} | ${summary} | ${code(Object.keys(verdicts))} | ${minutes} |`;
  });
  return ['| Phase | By | Does | Verdicts | Minutes |', '|---|---|---|---|---|', ...rows].join('\n');
}

const words = (guard: string) => guard.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

/** `[from, to, label]` for each route, each loop, and each way in which a person's reply takes a ticket on. */
function* edges() {
  for (const [from, { meta }] of Object.values(stages).flatMap(Object.entries)) {
    for (const [verdict, routes] of Object.entries(meta.routes)) {
      for (const { target, guard } of [routes].flat().map((route) => (route.target ? route : { target: route })))
        yield [
          from,
          target.slice(1),
          [verdict !== 'DONE' && verdict, guard && `(${words(guard)})`].filter(Boolean).join(' '),
        ];
    }
  }
  for (const [from, { always }] of Object.entries(loops))
    for (const { target, guard } of always) yield [from, target.slice(1), guard ? words(guard) : 'otherwise'];
  for (const { transitions } of descendants(ticketMachine.getStateNodeById('waiting'))) {
    for (const event of ['answered', 'demonstrated'])
      for (const { target } of transitions.get(event) ?? []) yield ['waiting', target[0].key, event];
  }
  yield ['announce', 'waiting', 'with a question'];
}

function diagram() {
  const labels = new Map<string, Set<string>>();
  for (const [from, to, label] of edges()) {
    if (to !== 'resting') labels.set(`${from} ${to}`, new Set([...(labels.get(`${from} ${to}`) ?? []), label]));
  }
  const arrows = [...labels].map(([edge, all]) => {
    const label = [...all].filter(Boolean).join(', ');
    return edge.replace(' ', label ? ` -->|"${label}"| ` : ' --> ');
  });
  const groups = stageNames.map((stage) => `subgraph ${stage}\n    ${phasesIn(stage).join('; ')}\n  end`);
  const choices = Object.keys(loops).map((name) => `${name}{"${words(name)}"}`);
  return ['```mermaid\nflowchart TD', ...groups, ...choices, ...arrows].join('\n  ').concat('\n```');
}

test('the table and the diagram of the phases are those of the machine', () => {
  const path = packagePath('docs', 'internals', 'phases.md');
  const generated = `<!-- generated -->\n\n${table()}\n\n${diagram()}\n\n<!-- /generated -->`;
  const wanted = readFileSync(path, 'utf8').replace(/<!-- generated -->.*<!-- \/generated -->/s, () => generated);
  if (process.env.UPDATE_DOCS) writeFileSync(path, wanted);

  const withoutPadding = (text: string) => text.replace(/[ \t]+/g, '').replace(/-{3,}/g, '---');
  expect(withoutPadding(readFileSync(path, 'utf8')), 'UPDATE_DOCS=1 rewrites the page').toBe(withoutPadding(wanted));
});
