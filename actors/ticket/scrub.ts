import type { Files } from '../../lib/files.ts';
import { scrubFiles } from '../../proof/evidence.ts';
import type { AppDeps } from './deps.ts';

/** Agents and apps can read the team's `files`, and what they say goes on into pull requests and comments. */
export const scrubbed = ({ settings }: Pick<AppDeps, 'settings'>, files: Files): Files =>
  scrubFiles(files, settings.secrets);
