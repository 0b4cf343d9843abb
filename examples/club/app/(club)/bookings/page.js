import { listBookings } from '../../../lib/classes.js';
import { requireMember } from '../../../lib/session.js';
import { BookingList } from './booking-list.js';

export default async function BookingsPage() {
  const member = await requireMember();
  return (
    <>
      <h1>My bookings</h1>
      <BookingList bookings={await listBookings(member.id)} />
    </>
  );
}
