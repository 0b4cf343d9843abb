// These functions are sent to the page. They are plain JavaScript, so that the DOM's types stay out of the project's.
import type { PageContent } from '../../runs.ts';

/** Notes on each element that the locator of this name matches it. */
export function markNamed(elements: unknown[], name: string): void;

/** Notes on a canvas how many pixels of its screenshot differ from the commonest colour, with and without what covers it. */
export function measureInk(canvas: unknown, base64: string): Promise<void>;

/** Lists what a person can see in this frame, with what the other two have noted. */
export function readContent(limits: {
  itemsMax: number;
  charsMax: number;
}): Pick<PageContent, 'items' | 'hasMain' | 'styleRules'>;

/** The texts of toasts and other messages that may go by themselves, apart from those that only say "wait". */
export function readNotices(): string[];

/** Resolves once the animations that end within this time have ended. */
export function finishFadingIn(withinMs: number): Promise<void>;

/** All text that a picture of this frame could show. */
export function readShownText(): string;
