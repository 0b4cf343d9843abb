import type { SpecRun, Step } from '../runs.ts';
import { findExpectedStep, flatten } from './run.ts';

/** What a spec says about the page, as far as it bears on which changes a fix may make. */
export interface Claim {
  /**
   * `presence` names something that must be there, so it cannot hold on an empty page. `absence` holds on one, and
   * `measure`, a bound or a truth value, may.
   */
  kind: 'presence' | 'absence' | 'measure';
  /** The locators of elements that are to go away. */
  vanishing: string[];
  /** The locators of elements that are to be there. */
  appearing: string[];
  /** It failed without the change, so it is about a bug. */
  showsBug: boolean;
  /** It complains of a value, such as NaN, which the line around it should outlive. */
  wrongValue: RegExp | null;
  /** It says where the tab must or must not be. */
  assertsAddress: boolean;
  /** The last thing that the user did since the spec last opened a page. */
  action: Step | undefined;
  /** The address that the spec last opened. */
  opened: string | undefined;
}

/** What JavaScript and templates print in place of a value. */
export const brokenValue = /\b(NaN|undefined|null|Infinity|Invalid Date)\b|\[object \w+\]|\{\{.*\}\}/;

export const isAction = ({ category, title }: Step) =>
  category === 'pw:api' &&
  /^(Click|Double click|Tap|Hover|Check|Uncheck|Fill|Type|Press|Insert|Select|Set input|Drag|Drop|Dispatch|Key|Mouse|Focus|Blur|Go back|Go forward|Fast forward|Run clock)/.test(
    title,
  );

/** Of a poll, the last try. */
const innermost = (step: Step): Step => {
  const inner = step.steps.at(-1);
  return inner?.category === 'expect' ? innermost(inner) : step;
};

/** Such as `not.toBeVisible`. A message of the spec's own hides it, unless the assertion failed. */
function matcherOf(step: Step) {
  const [, not, name] =
    /^(?:Error: )?expect\(\w+\)(?:\.resolves)?(\.not)?\.(\w+)/m.exec(step.error ?? '') ??
    /^Expect "(?:poll |soft )*(not )?(\w+)/.exec(step.title) ??
    [];
  return `${not ? 'not.' : ''}${name ?? ''}`;
}

/** Playwright reports 0, false and the empty text as null. */
const expectsNothing = ({ expected }: Step) => /^(null|\[\]|\{"(visible|attached)":false.*)$/.test(expected);

const vanishes = (step: Step, matcher = matcherOf(step)) =>
  /^(toBeHidden|toBeEmpty|not\.toBe(Visible|Attached|InViewport))$/.test(matcher) ||
  (/^to(HaveCount|HaveText)$/.test(matcher) && expectsNothing(step)) ||
  /"(visible|attached)":false/.test(step.expected);

function classify(step: Step): Claim['kind'] {
  const matcher = matcherOf(step);
  if (/^not\.toBe(Hidden|Empty)$/.test(matcher)) return 'presence';
  if (vanishes(step) || matcher.startsWith('not.') || /^toBe(Falsy|Null|Undefined)$/.test(matcher)) return 'absence';
  if (/^to(Be|Equal|StrictEqual|HaveLength)$/.test(matcher) && expectsNothing(step)) return 'absence';
  return /^(|toPass|toBeTruthy|toBeLessThan\w*)$/.test(matcher) || step.expected === 'true' ? 'measure' : 'presence';
}

function findWrongValue(step: Step) {
  const asked = [step.subject, step.expected, /^Expected.*/m.exec(step.error ?? '')].join('\n');
  if (brokenValue.test(asked.replace(/^null$/m, ''))) return brokenValue;
  const number = /getByText\('([^\p{L}']*\d[^\p{L}']*)'/u.exec(step.subject)?.[1];
  return number ? new RegExp(number.replace(/\W/g, '\\$&')) : null;
}

export const listAssertions = (run: SpecRun) =>
  flatten(findExpectedStep(run)?.steps ?? run.steps).filter(({ category }) => category === 'expect');

/** The assertions that failed `before` say what the bug is. Where it passed too, all that ran `after` are taken. */
export function readClaim(after: SpecRun, before?: SpecRun): Claim {
  const passed = listAssertions(after).map(innermost);
  const failed = (before ? listAssertions(before) : []).filter(({ error }) => error).map(innermost);
  const kinds = (before && before.status !== 'passed' ? failed : passed).map(classify);
  const isAbsence = failed.length > 0 && kinds.includes('absence');
  const kind = kinds.includes('presence') ? 'presence' : isAbsence ? 'absence' : 'measure';
  const all = [...failed, ...passed];
  const steps = flatten(after.steps);
  const opening = steps.findLastIndex(({ category, title }) => category === 'pw:api' && /^Navigate/.test(title));
  return {
    kind,
    showsBug: before !== undefined && before.status !== 'passed',
    vanishing: (before?.status === 'passed' ? [] : all).filter((step) => vanishes(step)).map(({ subject }) => subject),
    appearing: all.filter((step) => classify(step) === 'presence').map(({ subject }) => subject),
    wrongValue: kind === 'presence' ? null : (failed.map(findWrongValue).find(Boolean) ?? null),
    assertsAddress:
      all.some((step) => matcherOf(step).endsWith('toHaveURL')) ||
      flatten(findExpectedStep(after)?.steps ?? []).some(({ title }) => title === 'Wait for navigation'),
    action: steps.slice(opening + 1).findLast(isAction),
    opened: steps[opening]?.subject,
  };
}
