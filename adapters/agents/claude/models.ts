import type { Catalog, Price } from '../gateway/model.ts';

export const defaultModel = 'claude-sonnet-5-5';

/** `[1m]` after a name asks the CLI for a longer context. The service does not know it. */
export const withoutContextSuffix = (name: string) => name.replace(/\[1m\]$/, '');

/** Output costs five times as much as input on every model. */
const price = (input: number, more?: Partial<Price>): Price => ({ input, output: input * 5, ...more });

export const claudeModels: Catalog = {
  /** Providers write one model as `anthropic/claude-4.5-haiku`, `eu.anthropic.claude-haiku-4-5-20251001-v1:0` and so on. */
  parse(name) {
    const bare = name
      .toLowerCase()
      .replace(/^.*?(?=claude-)/, '')
      .replace(/(-v\d+(:\d+)?|@default)?(\[1m\])?$/, '')
      .replaceAll('.', '-')
      .replace(/^claude-(\d(?:-\d)?)-([a-z]+)/, 'claude-$2-$1');
    const [, base = bare, date] = bare.match(/^(.*)[-@](\d{8})$/) ?? [];
    return { base, date };
  },
  prices: [
    [/^claude-haiku-4-5$/, price(1)],
    [/^claude-haiku-5-5$/, price(0.1, { long: { above: 100_000, input: 5, output: 5 } })],
    [/^claude-sonnet-4(-[05])?$/, price(3, { long: { above: 200_000, input: 2, output: 1.5 } })],
    [/^claude-sonnet-4-6$/, price(3)],
    [/^claude-sonnet-5$/, price(2)],
    [/^claude-sonnet-5-[56]$/, price(2, { cacheRead: 0.1 })],
    [/^claude-opus-4(-[01])?$/, price(15)],
    [/^claude-opus-(4-[5-8]|5)$/, price(5)],
    [/^claude-opus-5-[56]$/, price(4, { cacheRead: 0.2 })],
    [/^claude-fable-5$/, price(10)],
    [/^claude-fable-5-1$/, price(10, { cacheRead: 0.25 })],
    [/^claude-fable-5-2$/, price(8, { cacheRead: 0.2 })],
  ],
  unknown: price(15),
};
