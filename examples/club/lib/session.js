import { cookies } from 'next/headers';
import { redirect } from 'next/navigation';
import { query } from './database.js';

export async function startSession(member) {
  const [{ token }] = await query('insert into sessions (member_id) values ($1) returning token', [member.id]);
  (await cookies()).set('session', token, { httpOnly: true, sameSite: 'lax' });
}

/** The member who is signed in. Anyone else is sent to sign in. */
export async function requireMember() {
  const token = (await cookies()).get('session')?.value;
  const [member] = await query('select members.* from sessions join members on id = member_id where token::text = $1', [
    token,
  ]);
  return member ?? redirect('/sign-in');
}
