import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import { UsageError } from '../adapters/errors.ts';
import { limits } from '../events/limits.ts';
import { subjects } from '../events/subjects.ts';
import type { Store } from './store.ts';

/** Two machines can each have a clone at one path. A mounted folder keeps its inode. */
const checkoutOf = ({ root }: Store) => ({
  root,
  inode: String(statSync(root, { bigint: true }).ino),
  host: hostname(),
});
type Checkout = ReturnType<typeof checkoutOf>;

/** Tells processes that start later where this one works. */
export function answerCheckout(store: Store) {
  const ours = JSON.stringify(checkoutOf(store));
  store.nats.connection.subscribe(subjects.checkout, { callback: (_, message) => void message.respond(ours) });
}

async function othersOn({ nats }: Store) {
  const others: Checkout[] = [];
  const patience = { strategy: 'stall', maxWait: limits.natsRequestMs, stall: limits.rollCallMs } as const;
  try {
    for await (const reply of await nats.connection.requestMany(subjects.checkout, '', patience))
      others.push(reply.json());
  } catch {
    // Nobody else is running.
  }
  return others;
}

/** Ticket files and local branches are in one checkout. A process in another would take them for deleted. */
export async function requireSameCheckout(store: Store, what: string) {
  const ours = checkoutOf(store);
  const other = (await othersOn(store)).find(({ root, inode }) => root !== ours.root || inode !== ours.inode);
  if (!other) return;
  throw new UsageError(
    `Another issue-fixer on this NATS server works in ${other.root} on ${other.host}, which is not this checkout, and ` +
      `${what} cannot be shared between clones. Run all of them in one checkout, or use Jira and GitHub.`,
  );
}
