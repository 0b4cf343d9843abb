import { messageOf, UsageError } from '../../../lib/errors.ts';

const priorityNames = ['highest', 'high', 'medium', 'low', 'lowest'];
const defaultPriority = 3;

export async function readPriority(yaml: string, path: string) {
  if (!yaml) return defaultPriority;
  const { parse } = await import('yaml');
  let fields: Record<string, unknown>;
  try {
    fields = parse(yaml, { logLevel: 'error' });
  } catch (error) {
    const cause = messageOf(error).split('\n')[0]?.replace(/:$/, '');
    throw new UsageError(`The front matter of ${path} is not YAML: ${cause}. Correct it, or remove it.`);
  }
  const given = Object.entries(fields).find(([name]) => name.toLowerCase() === 'priority')?.[1] ?? defaultPriority;
  const word = String(given).toLowerCase();
  const priority = /^[1-5]$/.test(word) ? Number(word) : priorityNames.indexOf(word) + 1;
  if (priority) return priority;
  throw new UsageError(
    `${path} has the priority ${JSON.stringify(given)}. Use 1 (highest) to 5, or one of ${priorityNames.join(', ')}.`,
  );
}

/** Two rules around anything but `name: value` lines are Markdown, not front matter. */
export function splitFrontMatter(text: string) {
  const [block = '', yaml = ''] = /^\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)/s.exec(text) ?? [];
  const isFields = /^(?:#.*\n|\n)*[\p{L}\p{N}_"' -]+:\s/u.test(yaml);
  return isFields ? { frontMatter: yaml, body: text.slice(block.length) } : { frontMatter: '', body: text };
}

const isFixedBy = (name: unknown) => /^fixed[-_ ]?by$/i.test(String(name));

/** Every value is read as text, or a commit such as 1234e56 would be a number. */
const parseAsText = async (yaml: string) => (await import('yaml')).parseDocument(yaml, { schema: 'failsafe' });

export async function readFixedBy(yaml: string, path: string) {
  const given = Object.entries((await parseAsText(yaml)).toJS() ?? {}).find(([name]) => isFixedBy(name))?.[1];
  if (given === undefined || (typeof given === 'string' && given)) return given;
  throw new UsageError(`\`fixedBy\` in ${path} must be one commit, or a range such as abc1234..def5678.`);
}

/** A ticket's text, with no word of its fix. A comment in the front matter may hold one too. */
export async function withoutFixedBy(text: string) {
  const { frontMatter, body } = splitFrontMatter(text);
  const fields = Object.entries((await parseAsText(frontMatter)).toJS() ?? {}).filter(([name]) => !isFixedBy(name));
  const { stringify } = await import('yaml');
  return fields.length > 0 ? `---\n${stringify(Object.fromEntries(fields), { schema: 'failsafe' })}---\n${body}` : body;
}
