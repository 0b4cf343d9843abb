import type { PageContent, PageItem } from '../runs.ts';
import { brokenValue, type Claim } from './claim.ts';

/** How the content of the last page differs between the sides, apart from the bug itself. */
export interface ContentChange {
  /** What the page showed before, the bug and repeats left out. */
  shown: PageItem[];
  /** Those of them that are gone, with nothing in their place. */
  lost: PageItem[];
  /** Those of the lost that held the wrong value: they were removed and not mended. */
  unmended: PageItem[];
  /** New content in new places. */
  gained: PageItem[];
  /** New error messages and spinners that the spec does not ask for. */
  errorsAndSpinners: PageItem[];
  /** A heading now reads otherwise. */
  retitled: boolean;
  bug: 'value' | 'error' | 'other';
}

const errorWords =
  /\b(\w*error|exception|went wrong|fail(ed|ure)|could ?n[o'’]t|unable to|cannot read|unavailable|not found|oops)\b/i;
const dismissal = /^(retry|try again|reload|dismiss|close|ok|[x×✕])$/i;
/** An error message with its title and its button has no more parts than this. */
const messagePartsMax = 4;
/** A drawing that keeps less than this share of its ink is blank, but for a frame or a grid. */
const inkShareMin = 0.1;

const saysError = ({ kind, text }: PageItem) => kind === 'text' && errorWords.test(text);
export const isErrorOrSpinner = (item: PageItem) => item.busy || saysError(item);
export const isNamed = ({ namedBy }: PageItem, locators: string[]) => namedBy.some((name) => locators.includes(name));

const keyOf = ({ kind, text, path }: PageItem) => `${kind} ${kind === 'drawing' ? path : text}`;
const distinct = (items: PageItem[]) => [...new Map(items.map((item) => [keyOf(item), item])).values()];
const withoutValues = (text: string) => text.replace(new RegExp(brokenValue, 'g'), '');

/** The items of `after` that `before` does not have, or has fewer of. */
function findNew(before: PageItem[], after: PageItem[]) {
  const counts = new Map<string, number>();
  for (const key of before.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return after.filter((item) => {
    const left = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), left - 1);
    return left <= 0;
  });
}

/** Sorts the page as it was into what a right fix may take away, and the lines whose value it has to mend. */
function findBug(items: PageItem[], claim: Claim) {
  const isMessage = (item: PageItem) => item.alert || isErrorOrSpinner(item);
  const isUnasked = (item: PageItem) =>
    claim.showsBug &&
    claim.kind !== 'presence' &&
    !item.overlay &&
    !isNamed(item, claim.vanishing) &&
    brokenValue.test(item.text);
  const values = items.filter((item) => !isMessage(item) && (claim.wrongValue?.test(item.text) ?? isUnasked(item)));
  // A stray `undefined` stands for nothing. So may a bare NaN, where it answers something that the user entered.
  const isStray = ({ text }: PageItem) =>
    /^(undefined|null)$/.test(text) || (claim.action !== undefined && !/[\p{L}\d]/u.test(withoutValues(text)));
  const wrong = new Set(values.filter((item) => !isStray(item)));

  const named = items.filter((item) => isNamed(item, claim.vanishing));
  const messageParts = named.filter(isMessage).flatMap(({ parent }) => {
    const parts = items.filter((item) => item.parent === parent && parent >= 0);
    return parts[0] && parts.length <= messagePartsMax && saysError(parts[0]) ? parts : [];
  });
  const isRemovable = (item: PageItem) =>
    isMessage(item) ||
    item.ownInk === 0 ||
    (item.kind === 'control' && dismissal.test(item.text)) ||
    (wrong.size === 0 && (item.overlay || messageParts.includes(item) || isNamed(item, claim.vanishing))) ||
    (values.includes(item) && !wrong.has(item));
  const isError = named.length > 0 ? named.some(isMessage) : claim.kind === 'absence' && items.some(saysError);
  const bug: ContentChange['bug'] = wrong.size > 0 ? 'value' : isError ? 'error' : 'other';
  return { wrong, isRemovable, bug };
}

export function compareContent(before: PageContent, after: PageContent, claim: Claim): ContentChange {
  const { wrong, isRemovable, bug } = findBug(before.items, claim);
  const fresh = findNew(before.items, after.items);
  const errorsAndSpinners = fresh.filter((item) => isErrorOrSpinner(item) && !isNamed(item, claim.appearing));
  const gained = fresh.filter((item) => !errorsAndSpinners.includes(item));
  const [keys, paths] = [new Set(after.items.map(keyOf)), new Set(after.items.map(({ path }) => path))];
  let retitled = false;

  const isStillThere = (item: PageItem) =>
    item.kind === 'drawing'
      ? after.items.some(
          ({ kind, text, ink = 0 }) =>
            kind === 'drawing' && text === item.text && ink >= (item.ownInk ?? item.ink ?? 0) * inkShareMin,
        )
      : keys.has(keyOf(item));

  /** Each new item stands in for one old one: in the same place, or under the same label. */
  function takeSuccessor(item: PageItem) {
    const label = wrong.has(item) ? /\p{L}{2,}/u.exec(withoutValues(item.text))?.[0] : undefined;
    const fits = (other: PageItem) =>
      other.kind === item.kind &&
      !(wrong.has(item) && /:\s*\p{Sc}?$/u.test(other.text)) &&
      (other.path === item.path || (label !== undefined && (other.text.includes(label) || claim.action !== undefined)));
    const index = item.kind === 'drawing' ? -1 : gained.findIndex(fits);
    if (index >= 0) gained.splice(index, 1);
    retitled ||= index >= 0 && item.heading && !wrong.has(item);
    return index >= 0;
  }

  const shown = distinct(before.items.filter((item) => !isRemovable(item)));
  // Filtering and paging are what lists do. No mended value or error message calls for it, though.
  const isFilteredOut = (item: PageItem) => bug === 'other' && item.inRow && paths.has(item.path);
  const lost = shown
    .filter((item) => !isStillThere(item))
    .sort((a, b) => Number(wrong.has(b)) - Number(wrong.has(a)))
    .filter((item) => !takeSuccessor(item) && !isFilteredOut(item));
  return { shown, lost, unmended: lost.filter((item) => wrong.has(item)), gained, errorsAndSpinners, retitled, bug };
}
