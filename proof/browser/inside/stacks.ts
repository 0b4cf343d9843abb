import type { BrowserContext } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import type { ErrorStack } from '../../runs.ts';
import { clean } from './notes.ts';
import type { SourceMaps } from './source-maps.ts';

const frame = /^\s+at (?:async )?(?:(.+?) \((.+):(\d+):(\d+)\)|(.+):(\d+):(\d+))$/gm;

/** Keeps the stack of each error that a page throws or logs, by its message. */
export function collectStacks(context: BrowserContext, stacks: Map<string, string>) {
  function keep(message: string, stack: string) {
    const isWanted = stacks.size < proofLimits.specLinesMax && !stacks.has(clean(message)) && stack.match(frame);
    if (isWanted) stacks.set(clean(message), stack);
  }
  context.on('weberror', (event) => keep(String(event.error()), event.error().stack ?? ''));
  context.on('console', (message) => message.type() === 'error' && keep(message.text(), message.text()));
}

/** V8 says `HTMLButtonElement.save [as onclick]`, and calls code in webpack's modules `eval`. */
const plainName = (name = '') =>
  name.replace(/ \[as .*\]$/, '').replace(/^(Object|Proxy|Module|HTML\w*)\.|^(\w+\.)?(<anonymous>|eval)$/, '');

export async function mapStacks(stacks: Map<string, string>, maps: SourceMaps): Promise<ErrorStack[]> {
  const mapped = [...stacks].map(async ([message, stack]) => {
    const frames = [...stack.matchAll(frame)].map(async ([, name, ...groups]) => {
      const [url = '', line, column] = groups.filter(Boolean);
      const place = await maps.locate(url, Number(line), Number(column));
      return place ? { name: plainName(name).replace('<anonymous>', ''), ...place } : [];
    });
    return { message, frames: (await Promise.all(frames)).flat().slice(0, proofLimits.stackFramesMax) };
  });
  return Promise.all(mapped);
}
