import pLimit from 'p-limit';
import { findBrowser } from '../../proof/browser/browser.ts';
import { createProver } from '../../proof/create.ts';
import { proofLimits } from '../../proof/limits.ts';
import { createProofDeps } from '../../proof/running-app.ts';
import { staticServer } from '../support/bugs.ts';
import { lowerLimits } from '../support/lower-limits.ts';
import { makeSlotPool, signal } from '../support/slot-pool.ts';

/** Enough for one process. The lock across workers has tests of its own. */
export function localLock() {
  const queues = new Map();
  return (name, given, work) => (queues.get(name) ?? queues.set(name, pLimit(1)).get(name))(() => work(given));
}

/** For a test whose subject is not the series: one run shows as much as three. */
export const shortenSeries = (proofRuns = 1) => lowerLimits(proofLimits, { proofRuns });

/** A real prover on a repository of `files`, which ends with the test. */
export async function makeProver(files, app = {}, options = {}) {
  const slotPool = await makeSlotPool({ ...staticServer.files, ...files }, options);
  const { sandbox, slot, base } = slotPool;
  const [browser, lock] = [await findBrowser(options.browser), options.lock ?? localLock()];
  const prover = createProver({ sandbox, browser, lock });
  const runContext = { slot, base, signal, app: { name: 'shop', serve: staticServer.serve, ...app } };
  return {
    ...slotPool,
    prover,
    deps: createProofDeps({ sandbox, browser, lock }),
    runContext,
    confirm: (spec, more = {}) => prover.confirm({ ...runContext, spec: Buffer.from(spec), flaky: false, ...more }),
    /** The record travels as JSON, as it does through the log. */
    validate: async (spec, { record, flaky }, changes, more = {}) =>
      prover.validate({
        ...runContext,
        spec: Buffer.from(spec),
        candidate: await slotPool.commit(changes),
        confirmation: JSON.parse(JSON.stringify(record)),
        flaky,
        ...more,
      }),
  };
}

/** A page whose total should be 90. */
export const shop = (total: number | string, more = '') => ({
  'index.html': `<!doctype html><h1>Cart</h1><p id="total">${total}</p><button>Pay</button><button>Empty</button>${more}`,
});

export const totalIsRight = "expect((await page.locator('#total').allTextContents()).join()).toBe('90');";

/** The assertions start on line 6, if `top` and `before` are one line each. */
export const specOf = ({ top = '', before = "await page.goto('/');", expected = totalIsRight } = {}) =>
  `import { devices, expect, test } from '@playwright/test';
${top}
test('the total', async ({ page, context, request }, info) => {
  await test.step('open', async () => { ${before} });
  await test.step('expected', async (step) => {
    ${expected}
  });
});`;

export const outcomesOf = ({ record }) => record.runs.map(({ side, outcome }) => `${side} ${outcome}`);
