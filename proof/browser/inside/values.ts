import type { Locator, Page } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import { clean } from './notes.ts';
import type { Assertion } from './spec-hooks.ts';

const timeout = proofLimits.stepLookMs;

async function readTexts(locator: Locator) {
  const texts = await locator.allTextContents();
  const tidy = texts.map((text) => text.replace(/\s+/g, ' ').trim());
  return tidy.length === 1 ? tidy[0] : tidy;
}

/** These matchers take a pattern or a part, so that passing does not say what the page has. */
const readers: Record<string, (subject: Locator & Page, args: unknown[]) => unknown> = {
  toHaveText: readTexts,
  toContainText: readTexts,
  toHaveValue: (locator: Locator) => locator.inputValue({ timeout }),
  toHaveAttribute: (locator: Locator, [name]) => locator.getAttribute(String(name), { timeout }),
  toHaveClass: (locator: Locator) => locator.getAttribute('class', { timeout }),
  toHaveURL: (page: Page) => page.url(),
  toHaveTitle: (page: Page) => page.title(),
};

const isPlain = (value: object) => Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;

/** Undefined for what is not data, such as a locator or a response. */
function print(value: unknown) {
  if (value instanceof RegExp || (typeof value !== 'object' && !/^(string|function)$/.test(typeof value))) {
    return String(value);
  }
  const asData = (_key: string, each: unknown) =>
    each instanceof RegExp ? String(each) : each && typeof each === 'object' && !isPlain(each) ? undefined : each;
  return JSON.stringify(value, asData) as string | undefined;
}

const isOptions = (value: unknown) => typeof value === 'object' && value !== null && 'timeout' in value;

/** What a passing assertion was given and what it found, such as `expected 100, received 143`. */
export async function describeValues({ subject, matcher, args }: Assertion) {
  const expected = args
    .filter((each) => !isOptions(each))
    .map(print)
    .join(', ');
  const read = readers[matcher];
  const received = print(read ? await read(subject() as Locator & Page, args) : subject());
  if (received === expected) return clean(`received ${received}`);
  return clean([expected && `expected ${expected}`, received && `received ${received}`].filter(Boolean).join(', '));
}
