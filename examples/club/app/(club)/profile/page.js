import { redirect } from 'next/navigation';
import { updateProfile } from '../../../lib/members.js';
import { requireMember } from '../../../lib/session.js';

async function save(form) {
  'use server';
  const member = await requireMember();
  await updateProfile(member.id, { name: form.get('name'), phone: form.get('phone') });
  redirect('/profile?saved=1');
}

export default async function ProfilePage({ searchParams }) {
  const { name, phone } = await requireMember();
  const { saved } = await searchParams;
  return (
    <form action={save}>
      <h1>Profile</h1>
      <label>
        Name <input name="name" defaultValue={name} required />
      </label>
      <label>
        Phone <input name="phone" type="tel" defaultValue={phone} />
      </label>
      <button type="submit">Save</button>
      {saved && <p role="status">Your profile is saved.</p>}
    </form>
  );
}
