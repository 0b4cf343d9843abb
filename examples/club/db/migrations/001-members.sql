create table members (
  id integer primary key generated always as identity,
  name text not null,
  email text not null unique,
  password_hash text not null
);

create table sessions (
  token uuid primary key default gen_random_uuid(),
  member_id integer not null references members
);
