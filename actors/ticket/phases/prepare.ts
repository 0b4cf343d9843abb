import { definePhase } from '../define-phase.ts';
import { fetchNewestBase, openRunContext, parkEnvironment, requireHealthyBase, targetOf } from '../run-context.ts';
export const prepare = definePhase({
  name: 'prepare',
  summary: 'Set up the newest base and serve it',
  needs: ['server'],
  minutes: 30,
  finds: ['base'],
  verdicts: { READY: 'plain' },
  // Nothing of the ticket's runs here, so it is the environment that hangs.
  timeoutError: (context, now) =>
    parkEnvironment(
      context,
      now,
      `The app "${context.app}" was not set up and serving in time on its unmodified base. Mend \`setup\` or \`serve\`, or raise minutes.prepare.`,
    ),
  async run(deps, job) {
    const base = await fetchNewestBase(deps, targetOf(deps, job), job.signal);
    const warnings = await requireHealthyBase(deps, job, await openRunContext(deps, job, base));
    return { verdict: 'READY', reason: warnings.join('\n') || undefined, found: { base } };
  },
});
