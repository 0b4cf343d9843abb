// What a run did and saw, for a person who reads no Playwright.
import { shorten } from '../lib/text.ts';
import { isAction } from './judge/claim.ts';
import { flatten } from './judge/run.ts';
import { proofLimits } from './limits.ts';
import type { SpecRun, Step } from './runs.ts';

/** A model learns from Playwright's call log and from stack frames. To a reviewer they hide the message. */
export const withoutCallLog = (text: string) =>
  text
    // The log quotes the page's text as it is, so such an entry may go on over lines that are not indented.
    .replace(/(\n[ \t]+- unexpected value )".*?"(?=\n[ \t]+(- |\d+ × )|\n\n|\n?$)/gs, '$1')
    .replace(/\n*^Call log:$(\n([ \t]+\S|- ).*)*/gim, '')
    .replace(/\n[ \t]+at .*(:\d+:\d+|<anonymous>)\)?$/gm, '')
    .trimEnd();

function nameTarget(locator: string) {
  const [, role, name] = /getByRole\('(\w+)'(?:, \{ name: '([^']*)'(?:, exact: true)? \})?\)$/.exec(locator) ?? [];
  if (role) return name ? `the ${role} "${name}"` : `the ${role}`;
  const [, text] = /getBy(?:Label|Text|Placeholder|Title|AltText|TestId)\('([^']*)'[^()]*\)$/.exec(locator) ?? [];
  return text ? `"${text}"` : `\`${/^locator\('([^']*)'\)$/.exec(locator)?.[1] ?? locator}\``;
}

function describeAction({ title, subject }: Step) {
  const verb = title.replace(/^./, (first) => first.toLowerCase());
  if (title === 'Navigate') return `open \`${subject.replace(/^https?:\/\/localhost:\d+/, '')}\``;
  if (!subject) return verb;
  if (title === 'Set input files') return `choose a file in ${nameTarget(subject)}`;
  const takesValue = /^(Fill|Type|Press|Select|Dispatch)/.test(title);
  return `${verb.replace(/^fill/, 'enter')}${takesValue ? ' in' : ''} ${nameTarget(subject)}`;
}

const isUsersDoing = (step: Step) =>
  isAction(step) || (step.category === 'pw:api' && /^(Navigate|Reload)/.test(step.title));

const listActions = (step: Step) =>
  flatten([step])
    .flatMap((inner) => (inner.category === 'expect' ? flatten(inner.steps) : inner))
    .filter(isUsersDoing)
    .map(describeAction);

const sentence = (text: string) => `${text.replace(/^./, (first) => first.toUpperCase())}.`;

/** The steps that lead to the bug: each titled step with its actions, and each action outside one. */
export function listSteps({ steps }: SpecRun) {
  const unwrap = (step: Step): Step[] =>
    /^(hook|fixture)$/.test(step.category) || step.title === 'expected' ? step.steps.flatMap(unwrap) : [step];
  return steps
    .filter(({ title }) => title !== 'After Hooks')
    .flatMap(unwrap)
    .flatMap((step) => {
      const actions = listActions(step);
      if (step.category !== 'test.step') return actions;
      return actions.length > 0 ? `${step.title}: ${actions.join(', ')}` : step.title;
    })
    .slice(0, proofLimits.specLinesMax)
    .map((text) => sentence(shorten(text, proofLimits.stepCharsMax)));
}
