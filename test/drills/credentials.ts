import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nkeys } from '@nats-io/transport-node';

/** A self-signed certificate for 127.0.0.1, which is also its own authority. */
export function makeCertificate(folder: string, name: string) {
  const [cert, key] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
  const request = `req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${name}`;
  execFileSync(
    'openssl',
    [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1', '-out', cert, '-keyout', key],
    {
      stdio: 'ignore',
    },
  );
  return { cert, key };
}

const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');

function token(issuer, subject, nats: object) {
  const claims = { iat: 1, iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { version: 2, ...nats } };
  const signed = `${encode({ typ: 'JWT', alg: 'ed25519-nkey' })}.${encode(claims)}`;
  return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString('base64url')}`;
}

/** What `nsc` would make: an operator with one account that has JetStream, and credentials files for its users. */
export function makeOperator() {
  const [operator, system, account] = [nkeys.createOperator(), nkeys.createAccount(), nkeys.createAccount()];
  const unlimited = (...names: string[]) => Object.fromEntries(names.map((name) => [name, -1]));
  const messaging = unlimited('subs', 'data', 'payload');
  const limits = { ...messaging, ...unlimited('conn', 'mem_storage', 'disk_storage', 'streams', 'consumer') };
  return {
    /** For the server's configuration, with these users shut out. */
    settings: (...revoked: string[]) => ({
      operator: token(operator, operator, { type: 'operator' }),
      system_account: system.getPublicKey(),
      resolver: 'MEMORY',
      resolver_preload: {
        [system.getPublicKey()]: token(operator, system, { type: 'account' }),
        [account.getPublicKey()]: token(operator, account, {
          type: 'account',
          limits,
          revocations: Object.fromEntries(revoked.map((user) => [user, 2])),
        }),
      },
    }),
    addUser(path: string) {
      const user = nkeys.createUser();
      const seed = Buffer.from(user.getSeed()).toString();
      const block = (name: string, text: string) => `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n\n`;
      const jwt = token(account, user, { type: 'user', ...messaging });
      writeFileSync(path, block('NATS USER JWT', jwt) + block('USER NKEY SEED', seed));
      return { id: user.getPublicKey(), seed };
    },
  };
}
