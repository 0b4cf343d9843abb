import { readFile } from 'node:fs/promises';
import type { z } from 'zod';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { decodeTextFile } from '../../lib/text-file.ts';
import { alternatives, choices, explain, type SchemaIssue, valueAt } from './mistakes.ts';
import { type Config, configSchema } from './schema.ts';
import { parseLeniently, parseYaml } from './yaml.ts';

const isYes = (value: unknown) => /^(true|yes|on)$/i.test(String(value));
const isNo = (value: unknown) => /^(false|no|off)$/i.test(String(value));

/** What a value that the schema refuses plainly means, such as 2 for "2". Undefined if it could mean more than one thing. */
function meaning(issue: SchemaIssue, value: unknown) {
  if (typeof value !== 'string' && typeof value !== 'boolean') return undefined;
  const word = String(value).trim().toLowerCase();
  if (issue.code !== 'invalid_type')
    return choices(issue).find((choice) => String(choice).toLowerCase() === word || (isNo(choice) && isNo(word)));
  if (issue.expected === 'boolean') return isYes(word) ? true : isNo(word) ? false : undefined;
  if (issue.expected === 'string') return String(value);
  return issue.expected === 'number' && word !== '' && Number.isFinite(Number(word)) ? Number(word) : undefined;
}

const withAlternatives = (issue: SchemaIssue): SchemaIssue[] => [
  issue,
  ...alternatives(issue).flat().flatMap(withAlternatives),
];

/** Parses `root`, in which it first puts each value's plain meaning in its place. */
function parseAsMeant<Schema extends z.ZodType>(schema: Schema, root: unknown) {
  const mended = new Set<string>();
  for (;;) {
    const parsed = schema.safeParse(root);
    const before = mended.size;
    for (const issue of parsed.error?.issues.flatMap(withAlternatives) ?? []) {
      const [key, place] = [issue.path.at(-1), JSON.stringify(issue.path)];
      const meant = meaning(issue, valueAt(root, issue.path));
      if (key === undefined || meant === undefined || mended.has(place)) continue;
      Reflect.set(valueAt(root, issue.path.slice(0, -1)) as object, key, meant);
      mended.add(place);
    }
    if (mended.size === before) return parsed;
  }
}

export function parseConfig(text: string, name: string): Config {
  const { value, lineOf } = parseYaml(text, name);
  const parsed = parseAsMeant(configSchema, value);
  if (parsed.success) return parsed.data;
  const mistakes = parsed.error.issues
    .flatMap((issue) => explain(issue, value))
    .map(({ path, text }) => (lineOf(path) ? `line ${lineOf(path)}: ${text}` : text));
  throw new UsageError(`${name}: ${mistakes.join('; ')}. See docs/reference/configuration.md.`);
}

async function readConfigText(path: string) {
  const bytes = await readFile(path).catch((error) => {
    if (error.code !== 'ENOENT') throw new UsageError(`Cannot read the configuration ${path}: ${messageOf(error)}.`);
    throw new UsageError(
      `There is no configuration at ${path}. Run \`issue-fixer init\` to write one, or name it with --config.`,
    );
  });
  return decodeTextFile(bytes, path);
}

export const loadConfig = async (path: string) => parseConfig(await readConfigText(path), path);

/** Only this key is read, since a newer release may know keys that we do not. Its own reading reports mistakes. */
export async function loadUpdateSetting(path: string) {
  const { value } = parseYaml(await readConfigText(path), path);
  return parseAsMeant(configSchema.shape.update, value.update).data;
}

/** Whether the file asks for shadow mode, however wrong the rest of it is. */
export async function asksForShadow(path: string) {
  const text = String(await readFile(path).catch(() => '')).replace(/[\0\uFFFD]/g, '');
  return isYes(parseLeniently(text).get('shadow')) || isYes(/^shadow\s*:\s*(\w+)/m.exec(text)?.[1]);
}
