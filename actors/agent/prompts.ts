import { existsSync, readFileSync } from 'node:fs';
import Mustache from 'mustache';
import { limits } from '../../events/limits.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { packagePath } from '../../lib/package.ts';
import { fenceFor } from '../../lib/text.ts';

/** The inputs that a phase gets only for some tickets, each by the start of its path. */
const optionalInputs = {
  attachments: 'collect/attachments/',
  history: 'history/',
  keyframes: 'keyframes/',
  watch: 'watch/',
  reproduce: 'reproduce/',
  confirm: 'confirm/',
  functions: 'confirm/functions.txt',
  compare: 'compare/',
  bisect: 'bisect/commit.patch',
  plan: 'plan/',
  critique: 'critique/',
  reach: 'reach/',
  rounds: 'rounds/',
  feedback: 'feedback/',
};

export const inputsAmong = (paths: string[]) =>
  Object.fromEntries(
    Object.entries(optionalInputs).map(([name, start]) => [name, paths.some((path) => path.startsWith(start))]),
  );

/** What the templates of a ticket's phases are given. Other templates take other values. */
export type TicketValues = {
  ticket: string;
  /** What went wrong when this phase last ran. */
  problem: string | null;
  round: number;
  /** False where a person's demonstration stands in for the spec. */
  hasSpec: boolean;
  /** The spec fails in only some of its runs, so a fix is proven by counting. */
  comesAndGoes: boolean;
  /** The repository's AGENTS.md or CLAUDE.md on the base. */
  guidance: string | null;
  /** The names of the repository's apps besides the ticket's own. */
  otherApps: string | null;
  checks: string[];
  /** The repository's own Playwright suite, where one is configured and the phase writes specs. */
  suite: { config: string | null; imports: string | null; folder: string; isJavaScript: boolean } | null;
  /** Which of the optional inputs this run is given. */
  has: Record<string, boolean>;
  /** Whether the working directory holds a fix: the candidate, or that of an open pull request. */
  holdsFix: boolean;
  /** This run's time budget, and the most that one run of a spec may take. */
  minutes: number;
  specMinutes: number;
  /** What the challenge specs and the checks leave for a review to decide. */
  objections: { regressed: boolean; incomplete: boolean; silenced: boolean };
  /** What earlier phases of this round were uneasy about, one point a line. */
  concerns: string | null;
};

/** A team's own templates, by prompt name. The values are the templates' text. */
export type PromptOverrides = Record<string, { replace?: string; append?: string } | undefined>;

const pathOf = (name: string) => packagePath('prompts', `${name}.md`);
const template = (name: string) => readFileSync(pathOf(name), 'utf8');

function partial(name: string) {
  if (!existsSync(pathOf(`partials/${name}`))) throw new Error(`there is no partial named "${name}"`);
  return template(`partials/${name}`);
}

/** Mustache would render an unknown name as nothing, and the model would be briefed with a hole. */
class StrictContext extends Mustache.Context {
  override push(view: unknown) {
    return new StrictContext(view, this);
  }

  override lookup(name: string): unknown {
    const value = super.lookup(name);
    if (value === undefined) throw new Error(`there is no value named "${name}"`);
    return value;
  }
}

/** A fence longer than any run of backticks in the text, so that the text cannot close it. */
function fenced(whole: string) {
  const cut = whole.length - limits.promptValueCharsMax;
  const text = cut > 0 ? `${whole.slice(0, -cut)}\n[${cut} more characters are left out here.]` : whole;
  const fence = fenceFor(text, 4);
  return `${fence}text\n${text.trimEnd()}\n${fence}`;
}

/** Renders `prompts/<name>.md`. Text in `{{value}}` is set off as a block of data; `{{{value}}}` goes in as it is. */
export function renderPrompt(name: string, values: object, overrides: PromptOverrides = {}) {
  const { replace = template(name), append } = overrides[name] ?? {};
  const source = append ? `${replace.trimEnd()}\n\n${append.trimEnd()}\n` : replace;
  try {
    return Mustache.render(source, new StrictContext(values), partial, {
      escape: (value) => (typeof value === 'string' ? fenced(value) : String(value)),
    });
  } catch (error) {
    const known = Object.keys(values).join(', ');
    throw new UsageError(`The ${name} prompt cannot be rendered: ${messageOf(error)}. Its values: ${known}.`);
  }
}

/** Values with which every section of a template is shown, or else every inverted one. */
export function sampleValues(isSet: boolean): TicketValues {
  const text = isSet ? 'x' : null;
  return {
    ...{
      ticket: 'x',
      round: 1,
      minutes: 1,
      specMinutes: 1,
      problem: text,
      guidance: text,
      otherApps: text,
      concerns: text,
    },
    ...{ hasSpec: isSet, comesAndGoes: isSet, holdsFix: isSet, checks: isSet ? ['x'] : [] },
    suite: isSet ? { config: 'x', imports: 'x', folder: 'x', isJavaScript: true } : null,
    has: inputsAmong(isSet ? Object.values(optionalInputs) : []),
    objections: { regressed: isSet, incomplete: isSet, silenced: isSet },
  };
}

/** Throws `UsageError` for a team's template that would otherwise fail only in the middle of a ticket. */
export function checkOverrides(overrides: PromptOverrides, phases: string[]) {
  for (const name of Object.keys(overrides)) {
    if (name.includes('/') || !existsSync(pathOf(name)))
      throw new UsageError(`There is no prompt named "${name}". Try one of: ${phases.join(', ')}.`);
    if (phases.includes(name)) for (const isSet of [true, false]) renderPrompt(name, sampleValues(isSet), overrides);
  }
}

/** The end of every prompt. No team can replace it, since the runner depends on what it asks for. */
export const renderProtocol = (run: {
  phase: string;
  input: string;
  output: string;
  files: string[];
  schema: object;
}) =>
  renderPrompt('partials/protocol', {
    ...run,
    files: run.files.toSorted().join('\n'),
    schema: JSON.stringify(run.schema, null, 2),
  });
