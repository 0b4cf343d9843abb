import { existsSync } from 'node:fs';

export type Variables = Record<string, string | undefined>;

const certificateNames = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'GIT_SSL_CAINFO',
  'CURL_CA_BUNDLE',
  'REQUESTS_CA_BUNDLE',
];

/** The variables that name a company's certificate authority, and so the paths that must be visible. */
export const certificateVariables = (env: Variables): Record<string, string> =>
  Object.fromEntries(
    certificateNames.flatMap((name) => {
      const path = env[name];
      return path?.startsWith('/') && existsSync(path) ? [[name, path]] : [];
    }),
  );

/** All that a program inherits. A launch's own `PATH` is searched first. */
export function environmentOf(own: { path: string; home: string; tmp: string }, added: Record<string, string> = {}) {
  return {
    HOME: own.home,
    TMPDIR: own.tmp,
    LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    ...added,
    PATH: added.PATH ? `${added.PATH}:${own.path}` : own.path,
  };
}
