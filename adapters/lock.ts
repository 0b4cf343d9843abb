import { closeSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';

const { tryLock }: { tryLock(fd: number): boolean } = createRequire(import.meta.url)('fs-native-extensions');

export interface Lock {
  fd: number;
  release(): void;
}

/** An exclusive lock that the kernel gives up when the last process holding it dies. Null if it is taken. */
export function takeLock(path: string): Lock | null {
  const fd = openSync(path, 'a', 0o600);
  if (tryLock(fd)) return { fd, release: () => closeSync(fd) };
  closeSync(fd);
  return null;
}
