import { searchMembers } from '../../../lib/members.js';
import { requireMember } from '../../../lib/session.js';

export async function GET(request) {
  await requireMember();
  return Response.json(await searchMembers(request.nextUrl.searchParams.get('name') ?? ''));
}
