import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { hashOf } from '../../events/artifacts.ts';

const manifest = createRequire(import.meta.url).resolve('issue-fixer/package.json');
const read = (name: string) => readFileSync(join(manifest, '../projections/kpi/sql', `${name}.sql`), 'utf8');

/** A file's statements by their `-- name:` lines, without comments, so that rewording one changes no hash. */
export function statementsOf(text: string) {
  const bare = (sql: string) => sql.replace(/--.*/g, '').replace(/\s+/g, ' ').trim().replace(/;$/, '');
  const parts = text.split(/^-- name: /m).slice(1);
  return new Map(parts.map((part) => [part.split(/\s/, 1).join(), bare(part.replace(/\S+/, ''))]));
}

export const factsSql = read('facts');
export const tables = statementsOf(read('tables'));
const formulas = statementsOf(read('formulas'));

export function formula(name: string) {
  const sql = formulas.get(name);
  if (!sql) throw new Error(`formulas.sql has no formula named ${name}.`);
  return sql;
}

/** Covers the formula, every table that it reads at any remove, and how its rows become a figure. */
export function formulaHash(sql: string, method: unknown, definitions = tables) {
  const used = new Set([sql, 'tickets']);
  for (const text of used) {
    for (const [name, definition] of definitions) if (new RegExp(`\\b${name}\\b`).test(text)) used.add(definition);
  }
  return hashOf(JSON.stringify([...used, method])).slice(0, 8);
}
