import { hashOf } from '../../../events/artifacts.ts';
import { proofRecordSchema } from '../../../proof/record.ts';
import { definePhase } from '../define-phase.ts';
import { confirmOn } from '../proving.ts';
import { openRunContext } from '../run-context.ts';
import { specPath } from '../shared-artifacts.ts';
export const confirm = definePhase({
  name: 'confirm',
  summary: 'Run the spec on the base',
  needs: ['server'],
  minutes: 30,
  result: proofRecordSchema,
  files: ['before.png', 'before.webm', 'report.txt'],
  finds: ['flaky', 'spec'],
  verdicts: { REPRODUCED: 'good', NOT_REPRODUCED: 'warn', BLOCKED: 'warn' },
  async run(deps, job) {
    const spec = await job.artifacts.require(specPath);
    const { verdict, reason, flaky } = await confirmOn(
      deps,
      job,
      await openRunContext(deps, job),
      spec,
      job.context.flaky,
    );
    return { verdict, reason, found: { flaky, spec: verdict === 'REPRODUCED' ? hashOf(spec) : null } };
  },
});
