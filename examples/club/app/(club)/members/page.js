import { requireMember } from '../../../lib/session.js';
import { MemberSearch } from './member-search.js';

export default async function MembersPage() {
  await requireMember();
  return (
    <>
      <h1>Members</h1>
      <MemberSearch />
    </>
  );
}
