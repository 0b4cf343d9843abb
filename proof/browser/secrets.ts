import { hiderOf, secretCharsMin } from '../../lib/secrets.ts';
import type { SpecRun } from '../runs.ts';
import type { Evidence } from './protocol.ts';

const namesNoSecret = /(^|_)(user(name)?|e?mail|login|name|url|tenant)$/i;
const namesSecret = /token|secret|auth|session|jwt|credential|password|api.?key/i;
const looksRandom = /^(?=.*\d)(?=.*[a-z])[\w.+/=~-]{20,}$/i;
const webToken = /eyJ[\w-]{8,}\.[\w.-]+/g;

/** The values among a sign-in's variables that nobody may see: all but the user's name and the like. */
export const passwordsIn = (env: Record<string, string>) =>
  Object.entries(env).flatMap(([name, value]) => (namesNoSecret.test(name) ? [] : [value]));

/** Tokens in what a page stored, which is often JSON within JSON. */
function tokensIn(value: unknown, key: string): string[] {
  if (typeof value === 'object' && value) {
    const { name } = value as { name?: unknown };
    return Object.entries(value).flatMap(([inner, each]) => tokensIn(each, inner === 'value' ? String(name) : inner));
  }
  if (typeof value !== 'string') return [];
  try {
    return tokensIn(JSON.parse(value), key);
  } catch {
    return looksRandom.test(value) || namesSecret.test(key) ? [value] : [];
  }
}

/** Every cookie and token that a run held or sent. */
export function secretsOf({ session, credentials }: Pick<Evidence, 'session' | 'credentials'>) {
  return [
    ...(session?.storageState.cookies.map(({ value }) => value) ?? []),
    ...tokensIn([session?.storageState.origins, session?.sessionStorage], ''),
    ...credentials.flatMap((header) => header.split('; ').map((part) => part.replace(/^([\w.-]+=(?=[^=])|\w+ )/, ''))),
  ].filter((value) => value.length >= secretCharsMin);
}

/** Hides each secret, and any web token. */
export function createHider(secrets: string[]) {
  const hide = hiderOf(secrets);
  return (text: string) => hide(text).replace(webToken, '[hidden]');
}

/** These hold our own words, on which verdicts turn. */
const ownWords = /^(status|category|kind|type)$/;

export const hideIn = (run: SpecRun, hider: (text: string) => string): SpecRun =>
  JSON.parse(JSON.stringify(run), (key, value) =>
    typeof value === 'string' && !ownWords.test(key) ? hider(value) : value,
  );
