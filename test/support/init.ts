import { onTestFinished } from 'vitest';
import { parseConfig } from '../../service/config/load.ts';
import { readFiles } from '../../service/init/files.ts';
import { renderConfig } from '../../service/init/render.ts';
import { survey } from '../../service/init/survey.ts';
import { makeRepository } from './git.ts';

export const asFiles = (files: Record<string, string | object>) =>
  Object.fromEntries(
    Object.entries(files).map(([path, content]) => [
      path,
      typeof content === 'string' ? content : JSON.stringify(content),
    ]),
  );

/** The configuration that `init` writes for a repository of these files, as it is read back. */
export async function initialise(files: Record<string, string | object>, remote?: string) {
  const repository = makeRepository(asFiles(files));
  onTestFinished(repository.remove);
  if (remote) repository.git('remote', 'add', 'origin', remote);
  const found = survey(await readFiles(repository.folder));
  const text = renderConfig(found);
  const config = parseConfig(text, 'issue-fixer.yaml');
  return { ...config, found, text, serves: Object.fromEntries(config.apps.map(({ name, serve }) => [name, serve])) };
}

export const vite = {
  name: 'shop',
  scripts: { dev: 'vite', build: 'tsc -b && vite build', lint: 'oxlint', preview: 'vite preview' },
  devDependencies: { vite: '^8' },
};
export const next = {
  name: 'site',
  scripts: { dev: 'next dev', build: 'next build', start: 'next start', lint: 'eslint' },
};
