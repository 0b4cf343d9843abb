create table classes (
  id integer primary key generated always as identity,
  title text not null,
  starts_at timestamptz not null,
  seats integer not null,
  teacher_id integer references members
);

create table bookings (
  class_id integer not null references classes,
  member_id integer not null references members,
  primary key (class_id, member_id)
);
