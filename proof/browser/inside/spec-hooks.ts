// Tells a listener of a spec's steps and assertions, without changing what Playwright makes of them.
import { runInThisContext } from 'node:vm';
import type { Locator } from '@playwright/test';
import { withUsualMessages } from './matchers.ts';

export interface Assertion {
  /** What `expect` was given. For a poll, the last value that it got. */
  subject(): unknown;
  matcher: string;
  args: unknown[];
  /** As `line:column`. */
  place: string;
}

/** Each is told of a beginning, and returns what to call at the end. The spec waits for that where it can. */
export interface SpecListener {
  onStep(title: string): (threw: boolean) => Promise<void>;
  onAssertion(assertion: Assertion): (threw: boolean) => Promise<void>;
}

let listener: SpecListener | undefined;

export function listenToSpec(given: SpecListener | undefined) {
  listener = given;
}

/** The locators that were asserted on, the latest last. They tell the judge which part of the page is the bug. */
export const asserted: Locator[] = [];

export const isLocator = (value: unknown): value is Locator => typeof (value as Locator)?.evaluateAll === 'function';

type Call = (...args: unknown[]) => unknown;
type End = ((threw: boolean) => Promise<void>) | undefined;

/**
 * Playwright places a step at the first frame of the stack that is not its own or Node's, and the proof turns on that
 * place. So the one function that stands between the spec and Playwright is compiled under a name like Node's.
 */
const around: (call: Call, begin: (args: unknown[]) => End) => Call = runInThisContext(
  `(call, begin) => (...args) => {
    const end = begin(args);
    if (!end) return call(...args);
    let result;
    try {
      result = call(...args);
    } catch (error) {
      end(true);
      throw error;
    }
    if (!(result instanceof Promise)) return void end(false);
    return result.then((value) => end(false).then(() => value), (error) => end(true).then(() => Promise.reject(error)));
  }`,
  { filename: 'node:spec-hooks' },
);

const callerPlace = () => /node:spec-hooks.*\n.*:(\d+:\d+)\)?$/m.exec(new Error().stack ?? '')?.[1] ?? '';

function hookMatchers<Matchers extends object>(matchers: Matchers, subject: () => unknown): Matchers {
  return new Proxy(matchers, {
    get(target, name) {
      const member = Reflect.get(target, name);
      if (member && typeof member === 'object') return hookMatchers(member, subject);
      if (typeof member !== 'function') return member;
      const matcher = String(name);
      return around(member as Call, (args) => listener?.onAssertion({ subject, matcher, args, place: callerPlace() }));
    },
  });
}

function hookPoll(poll: Call) {
  return (read: unknown, ...rest: unknown[]) => {
    if (!listener || typeof read !== 'function') return poll(read, ...rest);
    let last: unknown;
    const noting = async () => {
      last = await read();
      return last;
    };
    return hookMatchers(poll(noting, ...rest) as object, () => last);
  };
}

export function hookExpect<Expect extends object>(original: Expect): Expect {
  return new Proxy(original, {
    apply(target, self, values) {
      if (isLocator(values[0])) asserted.push(values[0]);
      const result = Reflect.apply(target as () => object, self, values);
      if (typeof result === 'function') return hookExpect(result);
      return listener ? hookMatchers(result, () => values[0]) : result;
    },
    get(target, name) {
      const member = Reflect.get(target, name) as object;
      if (name === 'poll') return hookPoll(member as Call);
      if (name === 'extend')
        return (matchers: never) => hookExpect((member as Call)(withUsualMessages(matchers)) as object);
      return name === 'soft' || name === 'configure' ? hookExpect(member) : member;
    },
  });
}

/** Also hooks each test that is made from this one. */
export function hookTest<Test extends object>(test: Test): Test {
  const { step, extend } = test as Record<'step' | 'extend', Call>;
  const hooked = around(step, ([title]) => listener?.onStep(String(title)));
  return Object.assign(test, {
    step: Object.assign(hooked, step),
    extend: (fixtures: unknown) => hookTest(extend(fixtures) as object),
  });
}
