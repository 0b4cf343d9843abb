import { chooseAuthor, markerTrailer } from '../../../adapters/forges/forge.ts';
import { isTemplatePath } from '../../../adapters/forges/kinds.ts';
import { phrase } from '../../../adapters/forges/markdown.ts';
import { ClassifiedError } from '../../../lib/errors.ts';
import { fetchFoundation, rebuildCandidate } from '../candidate.ts';
import { mayBeConfidential, notForPublic } from '../confidential.ts';
import { definePhase } from '../define-phase.ts';
import type { TicketJob } from '../deps.ts';
import { known, type PhaseDeps } from '../deps.ts';
import { treeWithSpecs } from '../kept-specs.ts';
import { commitMarker } from '../marker.ts';
import { findOverlaps, type Overlap } from '../overlaps.ts';
import { requireRoom } from '../pull-request-cap.ts';
import { findBaseBranch, openRunContext } from '../run-context.ts';
import { describeFix } from '../writing/description.ts';
import { keepAsPublished } from '../writing/evidence.ts';
import { renderNames } from '../writing/names.ts';
import { readResults } from '../writing/results.ts';

/** A security level may be set, or a repository opened, at any time. The ticket then waits with its proof. */
async function requireNoDisclosure({ forge, trackerFor }: PhaseDeps, { context, signal }: TicketJob) {
  const { ticket, publication } = context;
  if (ticket.source === 'file' || !(await forge.isPublic(signal))) return;
  const snapshot = await trackerFor(ticket).look(ticket.id);
  // A follow-up to a ticket that has gone adds nothing to what its pull request says already.
  if (publication ? snapshot?.status !== 'gone' && snapshot?.confidential : mayBeConfidential(ticket, snapshot))
    throw new ClassifiedError({ kind: 'permanent' }, notForPublic);
}

export const publish = definePhase({
  name: 'publish',
  summary: 'Push, and open the pull request with its evidence',
  needs: ['forge', 'tracker', 'write', 'pull request'],
  minutes: 10,
  files: ['description.md'],
  finds: ['branch', 'publication'],
  verdicts: {},
  async run(deps, job) {
    const { repository, forge, settings, runtime } = deps;
    const { context, artifacts, signal, id } = job;
    const { app, base } = await openRunContext(deps, job);
    // Another slot may have taken the last place since `commit`.
    await requireRoom(deps, job);

    const [candidate, parent, baseFiles] = await Promise.all([
      rebuildCandidate(deps, job),
      fetchFoundation(deps, job),
      repository.listFiles(base),
    ]);
    const { tree, specPath } = await treeWithSpecs(deps, job, baseFiles);
    const [marker, names] = [commitMarker(job), await renderNames(settings.rules, job)];
    const message = `${names.commit}\n\n${markerTrailer(marker)}\n`;
    const commit = await repository.commit({
      tree,
      parent,
      message,
      author: { ...(await chooseAuthor(forge, settings.rules.author, signal)), at: runtime.clock.now() },
    });

    const changes = await repository.changes(base, candidate);
    const files = changes.map(({ path }) => path);
    const template = baseFiles.find(isTemplatePath);
    const results = await readResults(job);
    const details = {
      changes,
      specPath,
      app,
      closesTicketsOf: forge.closesTicketsOf,
      template: template ? String(await repository.readFile(base, template)) : null,
      spent: (await runtime.load('ledger', id)).context.total,
    };
    const draft = settings.rules.draft || !results.runs || results.runs.inventsAnswers || results.runs.intermittent;
    const baseBranch = await findBaseBranch(deps, app);
    const proposal = {
      ...{ marker, baseBranch, commit, draft },
      branch: known(context.branch, 'branch'),
      title: names.title,
      onto: context.publication ? parent : null,
      pullRequestId: context.publication?.pullRequest?.id,
    };
    const publishWith = (overlaps: Overlap[]) => {
      const description = describeFix(results, { ...details, overlaps, pictures: 'elsewhere' });
      return job.write(() => forge.publish({ ...proposal, description }, signal));
    };
    const before = await findOverlaps(deps, job, { baseBranch, files });
    await requireNoDisclosure(deps, job);
    const { branch, head, pullRequest, warnings = [], ...published } = await publishWith(before);
    for (const warning of warnings) job.logger.warn(warning);
    // Two fixes that are published at the same moment did not see each other.
    const overlaps = await findOverlaps(deps, job, { baseBranch, files }).catch(() => before);
    if (pullRequest && overlaps.some(({ url }) => !before.some((seen) => seen.url === url)))
      await publishWith(overlaps);

    const local = `# ${phrase(names.title)}\n\n${describeFix(results, { ...details, overlaps, pictures: 'beside' })}`;
    await artifacts.replace('publish', { 'description.md': Buffer.from(local) });
    keepAsPublished(job);
    // Nobody is expected to merge what shadow mode makes.
    const branchId = settings.shadow ? undefined : published.branchId;
    const outcome = pullRequest?.id ?? branchId;
    if (outcome) {
      const url = pullRequest?.url ?? '';
      await runtime.send('outcome', outcome, { type: 'pushed', ticket: id, url, baseBranch, base, head, files });
    }
    const how = results.runs ? 'proven in a browser' : 'confirmed by a person';
    const shadow = settings.shadow ? ' Shadow mode: nothing was written outside.' : '';
    const reason = `The fix is ${how}, and is ${pullRequest ? `in ${pullRequest.url}` : `on the branch ${branch}`}.${shadow}`;
    return { reason, found: { branch, publication: { branch, head, pullRequest, branchId, draft } } };
  },
});
