import { z } from 'zod';
import type { ArtifactTree } from '../../events/artifact-tree.ts';
import { readTicketText } from './shared-artifacts.ts';

const page = '(page|screen|app|site|tab|window)';
const brokenPageWords = new RegExp(
  [
    `(blank|white|black|empty|error|frozen)[ -]${page}`,
    `${page}\\b.{0,40}\\b(blank|white|empty|crash\\w*|freezes|frozen|hangs)`,
    '(crash\\w*|freezes|hangs) (on|at|while|when) (load|start|open)\\w*',
    '(is|goes|stays|turns|remains|comes up)( \\w+)? (blank|white)',
    "(not|cannot|\\w+n['’]t|never|fails? to|no longer) (load|open|start|render)s?",
    'nothing (loads|renders|appears|shows|is shown)|shows nothing|spinner|(keeps|stuck( on| at)?) loading',
    'server error|(?<![$€£\\d.,#-])50[0234](?![.,]?\\d)',
  ]
    .map((words) => `\\b(${words})\\b`)
    .join('|'),
  'i',
);

export const speaksOfBrokenPage = (text: string) => brokenPageWords.test(text);

const triageSchema = z.object({ brokenOnLoad: z.boolean().optional() }).nullable();

/** Whether the ticket's very bug is a page that does not load. Its words decide, if `triage` has not said. */
export async function isBrokenOnLoad(artifacts: ArtifactTree) {
  const said = triageSchema.parse(await artifacts.result('triage'))?.brokenOnLoad;
  return said ?? speaksOfBrokenPage(await readTicketText(artifacts));
}
