import { readdirSync, readFileSync } from 'node:fs';
import { pool, query } from '../lib/database.js';

const folder = new URL('migrations/', import.meta.url);

await query('create table if not exists migrations (name text primary key)');
const applied = (await query('select name from migrations')).map(({ name }) => name);

const client = await pool.connect();
for (const name of readdirSync(folder).sort()) {
  if (applied.includes(name)) continue;
  await client.query('begin');
  await client.query(readFileSync(new URL(name, folder), 'utf8'));
  await client.query('insert into migrations values ($1)', [name]);
  await client.query('commit');
  console.log(`Applied ${name}`);
}
client.release();
