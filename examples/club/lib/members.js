import { query } from './database.js';

export const findByEmail = async (email) => (await query('select * from members where email = $1', [email]))[0];

export const searchMembers = (name) =>
  query('select id, name from members where starts_with(lower(name), lower($1)) order by name', [name]);

export const updateProfile = (id, { name, phone }) =>
  query('update members set name = $2, phone = $3 where id = $1', [id, name, phone]);
