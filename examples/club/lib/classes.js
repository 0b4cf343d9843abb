import { query } from './database.js';

export const listClasses = () =>
  query(`
    select id, title, seats - count(*)::int as "seatsLeft"
    from classes left join bookings on class_id = id
    group by id
    order by starts_at`);

export async function findClass(id) {
  const [found] = await query(
    `select id, title, seats, (select json_build_object('name', name) from members where id = teacher_id) as teacher
     from classes where id::text = $1`,
    [id],
  );
  return found;
}

export const listBookings = (memberId) =>
  query(
    `select id, title, starts_at as "startsAt"
     from bookings join classes on id = class_id
     where member_id = $1
     order by starts_at`,
    [memberId],
  );

export const addBooking = (classId, memberId) =>
  query(
    `insert into bookings (class_id, member_id)
     select id, $2 from classes where id = $1 and seats > (select count(*) from bookings where class_id = $1)
     on conflict do nothing`,
    [classId, memberId],
  );
