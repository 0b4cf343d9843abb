import type { Locator, Page } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import { pageFaults } from '../../page-faults.ts';

/** Next.js and webpack show an app's own runtime errors in the same overlay, and those may be the bug. */
const overlays: Record<string, (page: Page) => Locator> = {
  Vite: (page) => page.locator('vite-error-overlay .message, vite-error-overlay .file'),
  'Next.js': (page) =>
    page
      .locator('nextjs-portal [data-nextjs-dialog]')
      .filter({ has: page.locator('[id^=nextjs__container_]', { hasText: /^(Build Error|Failed to compile)$/ }) }),
  webpack: (page) =>
    page
      .frameLocator('iframe[id$="pack-dev-server-client-overlay"]')
      .locator('body', { hasText: /^Compiled with problems[\s\S]*ERROR/ }),
};

/** What a dev server's overlay says, if the page has one for code that does not compile. */
export async function findCompileError(page: Page) {
  for (const [name, locate] of Object.entries(overlays)) {
    const text = (await locate(page).allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim();
    if (text) return `${pageFaults.uncompiled}. ${name} says: ${text.slice(0, proofLimits.compileErrorCharsMax)}`;
  }
  return null;
}
