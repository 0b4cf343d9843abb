import { createRequire } from 'node:module';
import { delimiter, dirname } from 'node:path';
import { loopbackNames } from '../../apps/sandbox/network/hosts.ts';
import { packagePath } from '../../lib/package.ts';
import { type Browser, mountsFor } from './browser.ts';

export const insidePath = (file: string) => packagePath('dist', 'proof', 'browser', 'inside', file);

/** Playwright's three packages, and the folders from which they resolve under any package manager. */
export function findPlaywright() {
  const locate = (name: string, from: string) => createRequire(from).resolve(`${name}/package.json`);
  const test = locate('@playwright/test', import.meta.url);
  const runner = locate('playwright', test);
  const core = dirname(locate('playwright-core', runner));
  const folders = [dirname(test), dirname(runner), core];
  return {
    core,
    folders,
    nodePath: folders.map((folder) => folder.replace(/\/(@playwright\/)?[^/]+$/, '')).join(delimiter),
  };
}

/** What a sandbox needs for Playwright, the browser and the programs in `inside/` to visit `origin`. */
export function browserLaunch(browser: Browser, origin: string) {
  const { folders, nodePath } = findPlaywright();
  const installed = [packagePath('dist'), packagePath('package.json'), ...folders];
  const { hostname } = new URL(origin);
  const direct = [...loopbackNames, hostname, `.${hostname}`].join();
  return {
    mounts: [...installed.map((hostPath) => ({ hostPath })), ...Object.values(browser).flatMap(mountsFor)],
    env: { NODE_PATH: nodePath, no_proxy: direct, NO_PROXY: direct },
  };
}
