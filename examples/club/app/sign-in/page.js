import { redirect } from 'next/navigation';
import { findByEmail } from '../../lib/members.js';
import { matchesHash } from '../../lib/passwords.js';
import { startSession } from '../../lib/session.js';

async function signIn(form) {
  'use server';
  const member = await findByEmail(form.get('email'));
  if (!member || !matchesHash(form.get('password'), member.password_hash)) redirect('/sign-in?refused=1');
  await startSession(member);
  redirect('/');
}

export default async function SignInPage({ searchParams }) {
  const { refused } = await searchParams;
  return (
    <main>
      <h1>Claywork Club</h1>
      {refused && <p role="alert">The email or the password is wrong.</p>}
      <form action={signIn}>
        <label>
          Email <input name="email" type="email" required />
        </label>
        <label>
          Password <input name="password" type="password" required />
        </label>
        <button type="submit">Sign in</button>
      </form>
    </main>
  );
}
