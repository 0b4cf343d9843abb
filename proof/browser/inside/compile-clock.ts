import type { Page, TestInfo } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import { isDevRequest } from './dev-traffic.ts';

/** Next.js tells its pages when a compile begins and ends. */
const compileMessage = /^\{"(?:action|type)":"(building|built)"/;

/**
 * Gives the test back the time that the dev server spends compiling. A page behind a sign-in that the spec performs
 * itself cannot be warmed up, since the warm-up is sent elsewhere. Returns what ends this.
 */
export function pauseClockForCompiles(page: Page, info: TestInfo) {
  const compiling = new Set<unknown>();
  page.on('websocket', (socket) => {
    if (!isDevRequest(socket.url())) return;
    socket.on('close', () => compiling.delete(socket));
    socket.on('framereceived', ({ payload }) => {
      const state = compileMessage.exec(String(payload))?.[1];
      if (state) compiling[state === 'building' ? 'add' : 'delete'](socket);
    });
  });

  let [tickedAt, leftMs] = [Date.now(), proofLimits.compilePauseMs];
  const timer = setInterval(() => {
    const pausedMs = compiling.size > 0 ? Math.min(Date.now() - tickedAt, leftMs) : 0;
    [tickedAt, leftMs] = [Date.now(), leftMs - pausedMs];
    if (pausedMs > 0 && info.timeout > 0) info.setTimeout(info.timeout + pausedMs);
  }, proofLimits.pageQuietMs);
  return () => clearInterval(timer);
}
