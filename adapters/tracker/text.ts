/** At most `length` UTF-16 units, never ending in half a character. */
export const shorten = (text: string, length: number) =>
  text.length <= length ? text : `${text.slice(0, Math.max(length - 1, 0)).replace(/[\ud800-\udbff]$/, '')}…`;
