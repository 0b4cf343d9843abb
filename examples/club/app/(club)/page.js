import Link from 'next/link';
import { listClasses } from '../../lib/classes.js';
import { requireMember } from '../../lib/session.js';

export default async function ClassesPage() {
  await requireMember();
  const classes = await listClasses();
  return (
    <>
      <h1>Classes</h1>
      <ul>
        {classes.map(({ id, title, seatsLeft }) => (
          <li key={id}>
            <Link href={`/classes/${id}`}>{title}</Link>
            <span>{`${seatsLeft} seats left`}</span>
          </li>
        ))}
      </ul>
    </>
  );
}
