import { shorten } from '../../../lib/text.ts';
import { sandboxLimits } from '../limits.ts';
import { type Destination, isLoopback, toHostPattern } from './hosts.ts';

/** Something that the proxy did not let through. The message says that this was our doing, and how to allow it. */
export interface Refusal {
  kind: 'unlisted' | 'write' | 'protocol';
  message: string;
}

/** The status text of the proxy's 403. A browser's console shows it. */
export const refusedStatus = 'Refused by Issue-Fixer';

export const quote = (text: string) =>
  `\`${shorten(text, sandboxLimits.refusedAddressCharsMax).replaceAll('`', '%60')}\``;

/** The lines of an app's configuration that would let it through. */
function linesFor(destination: Destination) {
  const host = toHostPattern(destination);
  const backend = quote(`backend: { hosts: [${host}] }`);
  if (!isLoopback(destination.host))
    return `add ${quote(`hosts: [${host}]`)} to the app, or ${backend} if it is your API`;
  return `add \`services: [{ run: COMMAND, port: ${destination.port} }]\` to the app, or ${backend} if it runs already`;
}

/** `setting` names where the host belongs, if that is not with an app. */
export function unlistedHost(destination: Destination, setting?: string): Refusal {
  const remedy = setting ? `add it to ${setting}` : linesFor(destination);
  return {
    kind: 'unlisted',
    message: `Issue-Fixer blocked ${quote(toHostPattern(destination))}, which is not a listed host. To allow it, ${remedy}.`,
  };
}

/** The query is left out, since it may hold a token. */
export const refusedWrite = (method: string, { origin, pathname }: URL, why: string): Refusal => ({
  kind: 'write',
  message: `Issue-Fixer refused ${quote(`${method} ${origin}${pathname}`)}, since that host is read-only. ${why}`,
});

export const notHttp = (destination: Destination): Refusal => ({
  kind: 'protocol',
  message:
    `Issue-Fixer refused a connection to ${quote(toHostPattern(destination))}: that host is read-only and does not speak ` +
    'HTTP, so reads cannot be told from writes. To allow both, set `backend.writes: true`.',
});
