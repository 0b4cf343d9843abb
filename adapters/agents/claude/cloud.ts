import { ClassifiedError, messageOf, UsageError } from '../../../lib/errors.ts';
import { fatal, outage } from '../gateway/refusals.ts';

/** The first of some variables that is set. It goes into an address, so it must be a plain name. */
export function requireName(env: NodeJS.ProcessEnv, variables: string[], example: string) {
  const variable = variables.find((name) => env[name]?.trim());
  const value = variable && env[variable]?.trim();
  if (value && /^[\w.:-]+$/.test(value)) return value;
  const fault = value ? `is "${value}"` : 'is not set';
  throw new UsageError(`${variable ?? variables[0]} ${fault}. The agent needs a name like ${example} in it.`);
}

export const isOn = (value = '') => /^(1|true|yes|on)$/i.test(value.trim());

/** What a company's gateway gets if it signs in to the cloud by itself. Null where that is left to us. */
export function gatewayCredential(env: NodeJS.ProcessEnv, cloud: 'BEDROCK' | 'VERTEX'): Record<string, string> | null {
  const [skip, address] = [`CLAUDE_CODE_SKIP_${cloud}_AUTH`, `ANTHROPIC_${cloud}_BASE_URL`];
  if (!isOn(env[skip])) return null;
  if (!env[address]) throw new UsageError(`${skip} is for a gateway. Name it in ${address}, or unset ${skip}.`);
  const token = env.ANTHROPIC_AUTH_TOKEN?.trim();
  return token ? { authorization: `Bearer ${token}` } : {};
}

export const gatewayRemedy = "Check your gateway's credential, in ANTHROPIC_AUTH_TOKEN or ANTHROPIC_CUSTOM_HEADERS.";

interface LibraryError {
  status?: number;
  $metadata?: { httpStatusCode?: number };
  code?: unknown;
  cause?: { code?: unknown };
}

/** A credential that is missing or refused needs a person. Its issuer's being out of reach does not. */
export function credentialFailure(cloud: string, error: LibraryError, remedy: string) {
  const status = error.$metadata?.httpStatusCode ?? error.status ?? 0;
  const isUnreachable = /^(E(CONN|TIMEDOUT|AI_AGAIN|NOTFOUND|NETUNREACH|HOSTUNREACH)|UND_ERR|Timeout)/.test(
    String(error.cause?.code ?? error.code),
  );
  const message = `${cloud} gives no credential: ${messageOf(error)}`;
  return isUnreachable || status === 429 || status >= 500
    ? new ClassifiedError(outage, message)
    : new ClassifiedError(fatal, `${message}\n${remedy}`);
}

/** An endpoint that keeps calls within a region costs a tenth more than the global one. */
export const regionalSurcharge = 1.1;
