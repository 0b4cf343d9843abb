import picomatch from 'picomatch';
import type { Change } from '../../lib/git/repository.ts';
import { findSecret } from '../../lib/secret-scan.ts';
import type { SuiteRecord } from '../../proof/runs.ts';
import { findTestDetection } from '../../proof/test-detection.ts';
import type { Settings } from '../settings.ts';

const linesStarting = (patch: string, sign: string) =>
  patch
    .split('\n')
    .filter((line) => line.startsWith(sign))
    .map((line) => line.slice(1))
    .join('\n');

/** The proof takes these files from the base, so with a change to one the repository would keep a spec that never ran. */
export function objectionToImports(changes: Change[], suite: SuiteRecord | undefined) {
  const touched = changes.map(({ path }) => path).filter((path) => suite?.files.includes(path));
  return touched.length > 0
    ? `The fix changes what the spec imports, which is frozen with it: ${touched.join(', ')}.`
    : null;
}

/** Why a change may not become a candidate, in words for the model that made it, or null. */
export async function objectionTo(
  changes: Change[],
  patch: Buffer,
  { rules, secrets }: Pick<Settings, 'rules' | 'secrets'>,
) {
  if (changes.length === 0) return 'The fix changed nothing.';

  // A name with an accent has two spellings, and macOS writes the other one.
  const withContents = (globs: string[]) =>
    globs.map((glob) => glob.normalize()).flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]);
  const isProtected = picomatch(withContents(rules.protected), {
    dot: true,
    nocase: true,
    ignore: withContents(rules.allowed),
  });
  const touched = changes.filter(({ path }) => isProtected(path.normalize())).map(({ path }) => path);
  if (touched.length > 0) return `The fix touches protected paths: ${touched.join(', ')}.`;

  const lines = changes.reduce((sum, { added, removed }) => sum + added + removed, 0);
  if (rules.maxDiffLines !== undefined && lines > rules.maxDiffLines) {
    return `The fix changes ${lines} lines, and the team allows ${rules.maxDiffLines} (rules.maxDiffLines).`;
  }

  const added = linesStarting(patch.toString(), '+');
  const secret = await findSecret(added, secrets, linesStarting(patch.toString(), '-'));
  if (secret) return `The fix contains ${secret}.`;
  return findTestDetection(patch.toString());
}
