import fc from 'fast-check';
import { reachedBy, standstill, violationsOf } from './properties.ts';
import { type Scenario, scenarios } from './scenario.ts';
import { World } from './world.ts';

/** Plays one history, and throws the first thing that is wrong with it. */
async function simulate(scenario: Scenario) {
  const world = new World(scenario);
  await world.play(() => world.violations.push(...standstill(world)));
  const [violation] = violationsOf(world);
  if (violation) throw Object.assign(new Error(violation), { story: storyOf(world) });
  return world;
}

const storyOf = ({ log }: World) =>
  log.entries
    .slice(-Number(process.env.SIMULATION_STORY ?? 30))
    .map(({ seq, at, actor, id, type, data, state }) =>
      `${seq} ${at.slice(5, 19)} ${actor} ${id} ${type} → ${state} ${JSON.stringify(data)}`.slice(0, 180),
    )
    .join('\n');

/** Plays many, and counts the histories that reached each state, outcome and fault. */
export async function explore(parameters: fc.Parameters<[Scenario]>, onHistory?: (count: number) => void) {
  const coverage = new Map<string, number>();
  let count = 0;
  const details = await fc.check(
    fc.asyncProperty(scenarios, async (scenario) => {
      for (const what of reachedBy(await simulate(scenario))) coverage.set(what, (coverage.get(what) ?? 0) + 1);
      onHistory?.(++count);
    }),
    parameters,
  );
  if (!details.failed) return coverage;
  const { message, story, stack } = details.errorInstance as Error & { story?: string };
  throw new Error(
    [
      message,
      `To play it again: SIMULATION_SEED=${details.seed} SIMULATION_PATH=${details.counterexamplePath} npx vitest run test/simulation/simulation`,
      `The history: ${fc.stringify(details.counterexample?.[0]).replaceAll('__proto__:null,', '')}`,
      story ? `The end of its log (SIMULATION_STORY=1000 shows more):\n${story}` : stack,
    ].join('\n\n'),
  );
}
