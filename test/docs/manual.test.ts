import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { packagePath } from '../../lib/package.ts';
import { parseConfig } from '../../service/config/load.ts';
import { configSchema } from '../../service/config/schema.ts';

const docs = readdirSync(packagePath('docs'), { recursive: true, encoding: 'utf8' }).filter((name) =>
  name.endsWith('.md'),
);
const pages = ['README.md', 'CHANGELOG.md', ...docs.map((name) => `docs/${name}`)];
const read = (page: string) => readFileSync(packagePath(page), 'utf8');
const anchorsOf = (page: string) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every example of a configuration loads', () => {
  const examples = pages.flatMap((page) =>
    [...read(page).matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => ({ page, text })),
  );
  const files = readdirSync(packagePath('examples')).map((name) => `examples/${name}/issue-fixer.yaml`);

  expect(examples.length).toBeGreaterThan(10);
  for (const { page, text } of examples)
    parseConfig(stringify({ apps: [{ name: 'app', serve: 'serve' }], ...parse(text) }), page);
  for (const file of files) parseConfig(read(file), file);
});

test('every key of the configuration is in its page', () => {
  const page = read('docs/reference/configuration.md');
  expect(Object.keys(configSchema.shape).filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});

test('every command and option of `--help` is in the reference', async () => {
  const help = async (...words: string[]) =>
    (await execa(process.execPath, [packagePath('dist/cli/main.js'), ...words, '--help'])).stdout;
  const commands = [...(await help()).matchAll(/^ {2}(?!issue-fixer|help)([a-z]+) /gm)].map(([, name]) => name);
  const reference = pages
    .filter((page) => page.startsWith('docs/reference/'))
    .map(read)
    .join('\n');

  expect(commands).toContain('prove');
  for (const command of commands) {
    expect(read('docs/reference/commands.md')).toContain(`\`${command}`);
    for (const [option] of (await help(command)).matchAll(/(?<=^ {2})--[a-z-]+/gm)) expect(reference).toContain(option);
  }
});

test('every link between pages leads somewhere, and the README lists every page', () => {
  const broken = pages.flatMap((page) =>
    [
      ...read(page)
        .replace(/^```.*?^```/gms, '')
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(packagePath(target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : [`${page}: ${link}`];
    }),
  );

  expect(broken).toEqual([]);
  expect(docs.filter((name) => !read('README.md').includes(`(docs/${name})`))).toEqual([]);
});
