import Link from 'next/link';

export default function ClubLayout({ children }) {
  return (
    <>
      <nav>
        <strong>Claywork Club</strong>
        <Link href="/">Classes</Link>
        <Link href="/bookings">My bookings</Link>
        <Link href="/members">Members</Link>
        <Link href="/profile">Profile</Link>
      </nav>
      <main>{children}</main>
    </>
  );
}
