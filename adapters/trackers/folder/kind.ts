import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { text } from '../../../lib/setting-schemas.ts';
import type { TrackerKind } from '../kind.ts';
import { isTicketName } from './names.ts';

const settings = z.strictObject({ kind: z.literal('folder'), path: text.default('tickets') });

export const folder: TrackerKind<typeof settings> = {
  settings,
  secrets: [],
  needs: () => [],
  async open({ path }, { root }) {
    const folder = resolve(root, path);
    return {
      tracker: (await import('./tracker.ts')).folderTracker({ folder, root }),
      source: 'file',
      covers: ({ source, location }) => source === 'file' && dirname(location) === folder && isTicketName(location),
    };
  },
  openArchive: async ({ path }, { root }) => (await import('./archive.ts')).folderArchive(resolve(root, path), root),
};
