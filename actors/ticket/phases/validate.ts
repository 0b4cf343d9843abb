import { proofRecordSchema } from '../../../proof/record.ts';
import { rebuildCandidate } from '../candidate.ts';
import { definePhase } from '../define-phase.ts';
import { known } from '../deps.ts';
import { validateOn } from '../proving.ts';
import { openRunContext } from '../run-context.ts';
export const validate = definePhase({
  name: 'validate',
  summary: 'Run the frozen spec with the fix, and again without it',
  needs: ['server'],
  minutes: 90,
  result: proofRecordSchema,
  files: ['after.png', 'after.webm', 'side-by-side.png', 'confirmation.webm', 'report.txt'],
  finds: ['flaky', 'proof'],
  verdicts: { FIXED: 'good', NOT_FIXED: 'bad', REGRESSION: 'bad', BLOCKED: 'warn' },
  async run(deps, job) {
    const { spec, base, candidate, demonstration } = job.context;
    const proof = { spec, base: known(base, 'base'), tree: known(candidate, 'candidate') };
    if (spec === null) {
      const { artifacts, verdict } = known(demonstration, "person's verdict");
      job.artifacts.remove('validate');
      await job.artifacts.merge(artifacts);
      if (verdict === 'FIXED') return { verdict, reason: 'A person confirmed the fix.', found: { proof } };
      return { verdict: 'NOT_FIXED', reason: 'A person tried the fix, and still saw the bug.' };
    }
    const { validation } = deps.background(job.slot);
    await validation.wait(job.signal);
    const made = await validation.take();
    const runContext = await openRunContext(deps, job);
    const { verdict, reason, flaky } = await validateOn(
      deps,
      job,
      runContext,
      await rebuildCandidate(deps, job),
      job.context.flaky,
      made,
    );
    return { verdict, reason, found: { flaky, proof: verdict === 'FIXED' ? proof : null } };
  },
});
