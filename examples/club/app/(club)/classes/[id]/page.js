import { notFound, redirect } from 'next/navigation';
import { addBooking, findClass } from '../../../../lib/classes.js';
import { requireMember } from '../../../../lib/session.js';

async function book(form) {
  'use server';
  const member = await requireMember();
  await addBooking(form.get('class'), member.id);
  redirect('/bookings');
}

export default async function ClassPage({ params }) {
  await requireMember();
  const { id, title, seats, teacher } = (await findClass((await params).id)) ?? notFound();
  return (
    <form action={book}>
      <h1>{title}</h1>
      <p>{`Taught by ${teacher.name}`}</p>
      <p>{`For up to ${seats} people`}</p>
      <button type="submit" name="class" value={id}>
        Book a seat
      </button>
    </form>
  );
}
