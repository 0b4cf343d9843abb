import { withoutSecrets } from '../../adapters/secrets.ts';
import type { Files } from '../../events/files.ts';
import type { Premises } from './kit.ts';

/** Agents and apps can read the team's `files`, and what they say goes on into pull requests and comments. */
export const scrubbed = ({ settings }: Pick<Premises, 'settings'>, files: Files): Files =>
  Object.fromEntries(
    Object.entries(files).map(([name, content]) => [
      name,
      /\.(png|webm)$/.test(name) ? content : Buffer.from(withoutSecrets(String(content), settings.secrets)),
    ]),
  );
