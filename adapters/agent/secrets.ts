import type { Files } from '../../events/files.ts';
import { limits } from '../../events/limits.ts';

/** Replaces each value, also in the form that it has inside JSON, with its name. */
export function withoutSecrets(text: string, secrets: Record<string, string>) {
  return Object.entries(secrets)
    .filter(([, value]) => value.length >= limits.agentSecretCharsMin)
    .sort(([, a], [, b]) => b.length - a.length)
    .reduce(
      (rest, [name, value]) =>
        rest.replaceAll(value, `[${name}]`).replaceAll(JSON.stringify(value).slice(1, -1), `[${name}]`),
      text,
    );
}

/** Files end up in pull requests. They must also still work, so here only values named like credentials go. */
export function filesWithoutSecrets(files: Files, secrets: Record<string, string>): Files {
  const credentials = Object.fromEntries(
    Object.entries(secrets).filter(([name]) => /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH/i.test(name)),
  );
  return Object.fromEntries(
    Object.entries(files).map(([name, content]) => [
      name,
      Buffer.from(withoutSecrets(content.toString('latin1'), credentials), 'latin1'),
    ]),
  );
}
