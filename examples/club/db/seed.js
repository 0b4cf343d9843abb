import { query } from '../lib/database.js';
import { hashPassword } from '../lib/passwords.js';

await query(
  `insert into members (name, email, password_hash)
   select name, lower(split_part(name, ' ', 1)) || '@claywork.test', $2 from unnest($1::text[]) as name`,
  [['Ines Duarte', 'Marco Reis', 'Maria Lopes', 'Marta Silva', 'Tomas Faria'], hashPassword('wet-clay')],
);

await query(`
  insert into classes (title, starts_at, seats, teacher_id) values
    ('Wheel throwing', '2030-06-04 18:30 Europe/Lisbon', 6, 5),
    ('Glazing', '2030-06-06 19:00 Europe/Lisbon', 8, 4),
    ('Open studio', '2030-06-08 10:00 Europe/Lisbon', 12, null)`);

await query('insert into bookings (class_id, member_id) values (1, 1), (1, 2), (1, 3), (3, 2)');
