import { onTestFinished } from 'vitest';
import { systemClock } from '../../../actors/runtime/clock.ts';
import { Runtime } from '../../../actors/runtime/runtime.ts';
import { openBackground } from '../../../actors/ticket/background.ts';
import { stepSettings } from '../../../actors/ticket/perform.ts';
import { gitForge } from '../../../adapters/forges/git/forge.ts';
import { ArtifactTree } from '../../../events/artifact-tree.ts';
import { hashOf } from '../../../events/artifacts.ts';
import { defaultCaps } from '../../../events/limits.ts';
import { jsonFile } from '../../../lib/files.ts';
import { openRepository } from '../../../lib/git/open.ts';
import { initialContext } from '../../../machines/ticket/context.ts';
import { Board } from '../../../projections/board.ts';
import { ticketNamed } from '../../machines/answers.ts';
import { MemoryLog, memoryArtifacts } from '../../simulation/memory.ts';
import { loggerInto } from '../../simulation/process.ts';
import { makeRepository } from '../../support/git.ts';

export const spec = Buffer.from('// The frozen spec.\n');
const record = {
  specSha256: 'spec',
  inventsAnswers: false,
  basePageErrors: [],
  runs: [],
  assertion: null,
  laterAssertions: [],
  invented: [],
  refused: [],
  routes: [],
  discarded: [],
  browser: 'Chromium',
};
const judged = (verdict: string, more = {}) => ({
  verdict,
  reason: `${verdict}.`,
  flaky: false,
  record,
  files: {},
  ...more,
});

/** A ticket whose fix has been proven, in a real repository with the local forge. The prover answers as it is told. */
export async function provenTicket(rules = {}) {
  const checkout = makeRepository({ 'cart.js': 'total = 2;\n', 'menu.js': 'open();\n' });
  onTestFinished(checkout.remove);
  checkout.git('checkout', '--quiet', '-b', 'draft');
  const fixed = checkout.commit({ 'cart.js': 'total = 1;\n' });
  checkout.git('checkout', '--quiet', 'main');

  const { signal } = new AbortController();
  const repository = await openRepository(checkout.beside('repository.git'));
  const forge = gitForge({ checkout: checkout.folder, repository });
  await forge.fetch('draft', signal);
  checkout.git('branch', '-D', 'draft');
  const [base, tree] = [checkout.first, (await repository.describe(fixed)).tree];

  const artifactStore = memoryArtifacts();
  const artifacts = await ArtifactTree.open(artifactStore, 'file:cart', null);
  await artifacts.add('collect', { 'ticket.md': Buffer.from('# Cart total\n') });
  await artifacts.add('reproduce', { 'repro.spec.ts': spec });
  await artifacts.add('fix', {
    'candidate.patch': await repository.diff(base, tree),
    'result.json': jsonFile({ title: 'Count once', summary: 'It counts once.' }),
  });
  for (const folder of ['confirm', 'validate']) await artifacts.add(folder, { 'result.json': jsonFile(record) });

  const context = {
    ...{ ...initialContext, ticket: ticketNamed('cart', { source: 'file' }), instance: 'ours', app: 'shop' },
    ...{ base, spec: hashOf(spec), candidate: tree, proof: { spec: hashOf(spec), base, tree } },
    artifacts: await artifacts.save(),
  };
  const prover = {
    confirm: async () => judged('REPRODUCED'),
    validate: async () => judged('FIXED'),
    probe: async () => [],
  };
  const background = openBackground({ async setBase() {}, async reset() {} });
  const logger = loggerInto([]);
  const deps = {
    ...{ repository, forge, prover, artifactStore, runtime: new Runtime(new MemoryLog(), systemClock, logger) },
    settings: {
      targets: [{ name: 'shop', environment: null, base: 'main', serve: 'npm start', links: [] }],
      rules: {
        branch: 'issue-fixer/{{key}}',
        commit: '{{subject}}',
        title: '{{subject}}',
        author: { name: 'Fixer', email: 'fixer@example.test' },
        ...rules,
      },
      ...{ checks: [], secrets: {} },
    },
    board: async () => new Board(),
    slot: () => ({ async setBase() {} }),
    background: () => background,
    async showEvidence() {},
    trackerFor: () => ({ look: async () => context.ticket }),
  };

  /** Runs a phase, and keeps what it found and wrote, as the runner would. */
  async function run(name: string) {
    const own = await ArtifactTree.open(artifactStore, 'file:cart', context.artifacts);
    const job = { id: 'file:cart', context, artifacts: own, slot: 0, signal, logger, write: (act) => act() };
    try {
      const result = await stepSettings(deps, defaultCaps).perform(name, job);
      Object.assign(context, result.found);
      return result;
    } finally {
      context.artifacts = (await own.save()) ?? context.artifacts;
    }
  }
  const answer = (method: string, ...given: Parameters<typeof judged>) =>
    Object.assign(prover, { [method]: async () => judged(...given) });
  const readArtifact = async (path: string) =>
    String(await (await ArtifactTree.open(artifactStore, 'file:cart', context.artifacts)).read(path));
  return { checkout, context, deps, readArtifact, forge, prover, answer, run };
}
