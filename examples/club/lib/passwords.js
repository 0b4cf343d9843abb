import { randomBytes, scryptSync, timingSafeEqual } from 'node:crypto';

const derive = (password, salt) => scryptSync(password, salt, 32);

export function hashPassword(password) {
  const salt = randomBytes(16).toString('hex');
  return `${salt}:${derive(password, salt).toString('hex')}`;
}

export function matchesHash(password, hash) {
  const [salt, key] = hash.split(':');
  return timingSafeEqual(derive(password, salt), Buffer.from(key, 'hex'));
}
