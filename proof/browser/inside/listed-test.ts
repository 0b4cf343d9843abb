// Playwright takes seconds to start, so it is started before its spec is known. Its first process lists one test, whose
// title is always the same. Its worker waits for the spec, and then declares the spec's test under that title.
import { listedTitle, testCountPrefix } from '../protocol.ts';

type Declare = (...values: unknown[]) => unknown;

const wrapped = new WeakSet<object>();
let declared = 0;

/** A group without a title leaves the test's name as it is. */
const untitled = <Describe extends object>(describe: Describe): Describe =>
  new Proxy(describe, {
    apply: (target, _self, values) => (target as Declare)(values.at(-1)),
    get: (target, name) => (name === 'serial' || name === 'parallel' ? untitled(target) : Reflect.get(target, name)),
  });

/** Makes `test`, and all that extends it, declare the first test under the listed title, and only count the others. */
export function retitled<Test extends object>(test: Test): Test {
  if (wrapped.has(test)) return test;
  const proxy = new Proxy(test, {
    apply: (target, _self, [, ...rest]) => (declared++ === 0 ? (target as Declare)(listedTitle, ...rest) : undefined),
    get(target, name) {
      const member = Reflect.get(target, name) as Declare;
      if (name === 'extend') return (...values: unknown[]) => retitled(member(...values) as object);
      return name === 'describe' ? untitled(member) : member;
    },
  });
  wrapped.add(proxy);
  return proxy;
}

export const reportTestCount = () => process.stdout.write(`${testCountPrefix}${declared}\n`);
