import type { Browser, BrowserContext } from '@playwright/test';
import type { Session } from '../protocol.ts';

/** A page must not be able to tell this browser from a user's. It has a camera and a microphone too. */
export const likeAUser = ['--disable-blink-features=AutomationControlled', '--use-fake-device-for-media-stream'];

export const userAgentOf = (browser: Browser) =>
  `Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${browser.version()} Safari/537.36`;

/** The app's host name and its subdomains lead to its server, whatever DNS says. */
export function originArguments(origin: string) {
  const { hostname } = new URL(origin);
  return hostname === 'localhost'
    ? []
    : [`--host-resolver-rules=MAP ${hostname} 127.0.0.1, MAP *.${hostname} 127.0.0.1`];
}

/** The sandbox's proxy reads the requests to a read-only backend, under a certificate of its own. */
export function proxyArguments() {
  const key = process.env.ISSUE_FIXER_PROXY_SPKI;
  return key ? [`--ignore-certificate-errors-spki-list=${key}`] : [];
}

/** Playwright's `storageState` has everything of a session but this. */
export async function restoreSessionStorage(context: BrowserContext, origin: string, session: Session | undefined) {
  const stored = JSON.stringify(session?.sessionStorage ?? {});
  if (stored === '{}') return;
  await context.addInitScript(
    `if (origin === ${JSON.stringify(origin)} && !sessionStorage.length) Object.assign(sessionStorage, ${stored})`,
  );
}
