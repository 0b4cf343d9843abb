import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { byProject, casesNamed } from './cases.mjs';
import { openJudge } from './judge.mjs';
import { trialFolder } from './places.mjs';
import { openProject } from './project.mjs';

const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const describe = (runs) => runs.map(({ app, status }) => `${app} ${status}`).join(', ');

async function runSpecs(project, branch, { name, specs = [] }) {
  const judge = await openJudge(project);
  try {
    const runs = [];
    for (const spec of specs) runs.push({ app: spec.app, ...(await judge.run(branch, spec)) });
    for (const { app, error } of runs) if (error) console.error(`${name} in ${app}: ${error}\n`);
    return runs;
  } finally {
    await judge.close();
  }
}

function judgementOf(wanted, ticket, runs) {
  if (!ticket.outcome) return 'unfinished';
  if (runs.some(({ status }) => status === 'failed')) return 'FALSELY PROVEN';
  if (runs.some(({ status }) => status === 'broken')) return 'not judged';
  const hasRightReason = !wanted.verdicts || ticket.phases.some(({ verdict }) => wanted.verdicts.includes(verdict));
  return ticket.outcome === wanted.outcome && hasRightReason ? 'right' : 'wrong';
}

/** A Markdown table on stdout. The errors of the independent specs go to stderr. */
export async function report(names) {
  const cases = casesNamed(names);
  const started = cases.filter(({ name }) => existsSync(join(trialFolder, 'started', name)));
  const heads = ['Case', 'Right outcome', 'Outcome', 'Rounds', 'Agent runs', 'Independent specs', 'Judgement'];
  printRow(...heads);
  printRow(...heads.map(() => '---'));
  const judgements = [];
  for (const [name, own] of byProject(started)) {
    const project = await openProject(trialFolder, name);
    const tickets = await project.tickets();
    for (const wanted of own) {
      const ticket = tickets.find(({ key }) => key === wanted.name) ?? { rounds: 0, agentRuns: 0, phases: [] };
      const runs = ticket.outcome === 'published' ? await runSpecs(project, ticket.branch, wanted) : [];
      const why =
        ticket.outcome === 'declined' && ticket.phases.findLast(({ name, verdict }) => verdict && name !== 'announce');
      judgements.push(judgementOf(wanted, ticket, runs));
      printRow(
        wanted.name,
        wanted.outcome + (wanted.verdicts ? ` (${wanted.verdicts.join(' or ')})` : ''),
        (ticket.outcome ?? `at ${ticket.phases.at(-1)?.name ?? 'the start'}`) + (why ? ` (${why.verdict})` : ''),
        ticket.rounds,
        ticket.agentRuns,
        describe(runs),
        judgements.at(-1),
      );
    }
  }
  const count = (judgement) => judgements.filter((each) => each === judgement).length;
  console.log(`\n${count('right')} of ${started.length} right, ${count('FALSELY PROVEN')} falsely proven.`);
}

/** Shows that the bugs are real: the first spec of each fails, and a second, which guards another app, passes. */
export async function base(names) {
  for (const [name, own] of byProject(casesNamed(names).filter(({ specs }) => specs))) {
    const project = await openProject(trialFolder, name);
    for (const bug of own) console.log(`${bug.name}: ${describe(await runSpecs(project, 'main', bug))}`);
  }
}
