import type { Page } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import type { StepFunctions } from '../../runs.ts';
import { openDevTools } from './routes.ts';
import { isFramework, type SourceMaps } from './source-maps.ts';

interface Called {
  scriptId: string;
  url: string;
  name: string;
  offset: number;
  calls: number;
}

/** Bundlers wrap each module in a function that is named by its path. */
const isModule = (name: string) => name.includes('/');

/** Counts calls step by step. Playwright's own `page.coverage` can be read only once, and fetches every script. */
export async function countCalls(page: Page) {
  const session = await openDevTools(page);
  await session.send('Profiler.enable');
  await session.send('Profiler.startPreciseCoverage', { callCount: true, detailed: false });
  const steps: { step: string; called: Called[] }[] = [];

  return {
    /** Takes what has run since the last step ended. */
    async endStep(step: string) {
      const { result } = await session.send('Profiler.takePreciseCoverage');
      const called = result
        .filter(({ url }) => url && !isFramework(url))
        .flatMap(({ scriptId, url, functions }) =>
          functions.flatMap(({ functionName: name, ranges: [range] }) =>
            range?.count && (name || range.startOffset > 0) && !isModule(name)
              ? { scriptId, url, name, offset: range.startOffset, calls: range.count }
              : [],
          ),
        );
      steps.push({ step, called });
    },

    /** The last steps in which any of the app's functions ran. */
    async list(maps: SourceMaps) {
      const listed: StepFunctions[] = [];
      for (const { step, called } of steps.toReversed()) {
        if (listed.length === proofLimits.functionStepsMax) break;
        const places = called.slice(0, proofLimits.functionsMappedMax).map(async ({ name, calls, ...script }) => {
          const place = await maps.locateOffset(script.scriptId, script.url, script.offset);
          return place ? { name, calls, ...place } : [];
        });
        const functions = (await Promise.all(places)).flat();
        if (functions.length > 0) listed.unshift({ step, functions });
      }
      return listed;
    },
  };
}
