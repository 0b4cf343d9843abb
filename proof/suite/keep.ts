import { join, relative } from 'node:path/posix';
import type { SuiteRecord } from '../runs.ts';
import { replaceImports } from '../spec/imports.ts';
import { readSpec } from '../spec/read.ts';

/** The spec as it must read in `folder`, so that it imports the same files as when it was proven. */
export function moveSpec(bytes: Buffer, { importsFrom }: SuiteRecord, folder: string) {
  const spec = readSpec(bytes, { signedIn: false, mayImport: true });
  if ('refusal' in spec || relative(folder, importsFrom) === '') return bytes;
  const moved = (specifier: string) => relative(folder, join(importsFrom, specifier)).replace(/^(?!\.\.(\/|$))/, './');
  return Buffer.from(
    replaceImports(String(bytes), spec.imports, (specifier) =>
      specifier.startsWith('.') ? moved(specifier) : specifier,
    ),
  );
}
