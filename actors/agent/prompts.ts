import { readFileSync } from 'node:fs';
import Mustache from 'mustache';
import { UsageError } from '../../adapters/errors.ts';
import { packagePath } from '../../adapters/package.ts';

/** What the templates of a ticket's phases are given. Other templates take other values. */
export type TicketValues = {
  ticket: string;
  /** What went wrong when this phase last ran. */
  problem: string | null;
  round: number;
  /** False where a person's demonstration stands in for the spec. */
  hasSpec: boolean;
  /** The repository's AGENTS.md or CLAUDE.md on the base. */
  guidance: string | null;
  checks: string[];
};

/** A team's own templates, by prompt name. The values are the templates' text. */
export type PromptOverrides = Record<string, { replace?: string; append?: string } | undefined>;

const template = (name: string) => readFileSync(packagePath('prompts', `${name}.md`), 'utf8');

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
function fenced(text: string) {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 3);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text.trimEnd()}\n${fence}`;
}

/** Renders `prompts/<name>.md`. `{{value}}` is set off as data; `{{{value}}}` is inserted as it is. */
export function renderPrompt(name: string, values: object, overrides: PromptOverrides = {}) {
  const { replace = template(name), append } = overrides[name] ?? {};
  const source = append ? `${replace.trimEnd()}\n\n${append.trimEnd()}\n` : replace;
  try {
    return Mustache.render(source, new StrictContext(values), (partial) => template(`partials/${partial}`), {
      escape: (value) => fenced(String(value)),
    });
  } catch (error) {
    const known = Object.keys(values).join(', ');
    throw new UsageError(`The ${name} prompt cannot be rendered: ${(error as Error).message}. Its values: ${known}.`);
  }
}

/** The end of every prompt. No team can replace it, since the runner depends on what it asks for. */
export const renderProtocol = (folders: { input: string; output: string }, inputs: string[], schema: object) =>
  renderPrompt('partials/protocol', {
    ...folders,
    files: inputs.toSorted().join('\n'),
    schema: JSON.stringify(schema, null, 2),
  });
