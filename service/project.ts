import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve, sep } from 'node:path';
import { digest } from '../lib/digest.ts';
import { messageOf, UsageError } from '../lib/errors.ts';
import { findCheckout, gitIn } from '../lib/git/checkout.ts';

export interface GlobalOptions {
  config?: string;
  json?: boolean;
}

/** The repository that a command was run in, and where its state is. */
export interface Project {
  root: string;
  configPath: string;
  home: string;
  /** Set for a backtest, whose `home` lies within this project's. */
  live?: Project;
}

function defaultHome(root: string) {
  const usual =
    process.platform === 'darwin'
      ? join(homedir(), 'Library', 'Application Support')
      : join(homedir(), '.local', 'state');
  const hash = digest(root).slice(0, 8);
  return join(process.env.XDG_STATE_HOME || usual, 'issue-fixer', `${basename(root)}-${hash}`);
}

/** Two repositories in one state folder would take each other's tickets for their own. One that has moved is welcome. */
async function requireOwnHome({ root, home }: Project) {
  const path = join(home, 'repository.json');
  const git = gitIn(root);
  const recorded = existsSync(path) && readFileSync(path, 'utf8');
  if (!recorded) return writeFileSync(path, JSON.stringify({ root, commit: (await git('rev-parse', 'HEAD')).trim() }));
  const owner: { root: string; commit: string } = JSON.parse(recorded);
  if (owner.root === root || !existsSync(owner.root)) return;
  await git('cat-file', '-e', owner.commit).catch(() => {
    throw new UsageError(
      `The state folder ${home} belongs to ${owner.root}. Set ISSUE_FIXER_HOME to another folder for this repository.`,
    );
  });
}

export async function openProject({ config }: GlobalOptions): Promise<Project> {
  const root = await findCheckout(process.cwd());
  const home = resolve(process.env.ISSUE_FIXER_HOME || defaultHome(root));
  if ((home + sep).startsWith(root + sep)) {
    throw new UsageError(
      `The state folder ${home} is inside the repository. Set ISSUE_FIXER_HOME to a folder outside it.`,
    );
  }
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UsageError(
      `Cannot make the state folder (${messageOf(error)}). Set ISSUE_FIXER_HOME to a folder that you may write.`,
    );
  }
  const project = {
    root,
    home: realpathSync(home),
    configPath: config ? resolve(config) : join(root, 'issue-fixer.yaml'),
  };
  await requireOwnHome(project);
  return project;
}
