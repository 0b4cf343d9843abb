import { natsLock } from '../events/lock.ts';
import type { Lock } from '../proof/backend.ts';
import type { Project } from './project.ts';
import { type Store, withStore } from './store.ts';

/** The lock that the workers take on a backend. A command without their log open connects only while it holds one. */
export const backendLock = (project: Project | Store): Lock =>
  'nats' in project && !project.live
    ? natsLock(project.nats.connection)
    : (name, signal, work) =>
        withStore(project.live ?? project, ({ nats }) => natsLock(nats.connection)(name, signal, work));
