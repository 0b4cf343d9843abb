import { UsageError } from '../../../lib/errors.ts';

export type Environment = Record<string, string | undefined>;

export function baseUrl(setting: string, value: string) {
  const url = URL.parse(value);
  if (value.includes('@'))
    throw new UsageError(`tracker.${setting} holds a user or a password. Remove it, and set JIRA_API_TOKEN.`);
  const isLocal = url?.protocol === 'http:' && ['localhost', '127.0.0.1', '[::1]'].includes(url.hostname);
  if (!url || (url.protocol !== 'https:' && !isLocal))
    throw new UsageError(
      `tracker.${setting} is "${value}". The token is only sent over HTTPS: write it like https://acme.atlassian.net.`,
    );
  return url.origin + url.pathname.replace(/\/+$/, '');
}

export function credentialsFrom(env: Environment, isCloud: boolean) {
  const required = (name: string, what: string) => {
    const value = env[name]?.trim();
    if (!value) throw new UsageError(`${name} is not set. Set it to ${what}: see docs/connect-your-services.md.`);
    return value;
  };
  const token = required('JIRA_API_TOKEN', isCloud ? 'an Atlassian API token' : 'a personal access token');
  if (!isCloud) return { authentication: { oauth2: { accessToken: token } }, secrets: [token] };
  const email = required('JIRA_EMAIL', "the address of the token's account");
  const secrets = [Buffer.from(`${email}:${token}`).toString('base64'), token];
  return { authentication: { basic: { email, apiToken: token } }, secrets };
}
