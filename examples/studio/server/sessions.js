import { randomUUID, scryptSync, timingSafeEqual } from 'node:crypto';

const accounts = [
  {
    email: 'qa@alder.test',
    name: 'Robin Vale',
    salt: 'e1f07c52a9d3',
    hash: 'd78afb03eb35ebc4496083bcdbff61529ada81f2b7ab41d478bb7d04e736c00f',
  },
];
const sessions = new Map();

/** Gives the session's cookie, or null. */
export function signIn({ email, password }) {
  const account = accounts.find((each) => each.email === email);
  if (!account) return null;
  if (!timingSafeEqual(scryptSync(String(password), account.salt, 32), Buffer.from(account.hash, 'hex'))) return null;
  const token = randomUUID();
  sessions.set(token, { name: account.name });
  return `session=${token}; Path=/; HttpOnly; SameSite=Lax`;
}

export const userOf = (request) => sessions.get(request.headers.cookie?.match(/(?:^|; )session=([\w-]+)/)?.[1]);
