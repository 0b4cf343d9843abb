import { githubSecrets, githubVariables, tokenVariable } from '../../forges/github/variables.ts';
import type { TrackerKind } from '../kind.ts';
import { githubIssuesSettings, issuesUrl } from './settings.ts';

export const github: TrackerKind<typeof githubIssuesSettings> = {
  settings: githubIssuesSettings,
  secrets: githubSecrets,
  needs: (_, env) => githubVariables(env),
  open: async (settings, { env, readOnly }) => ({
    tracker: (await import('./tracker.ts')).githubTracker({ ...settings, readOnly }, env),
    source: 'github',
    covers: ({ source, location }) =>
      source === 'github' && location.toLowerCase().startsWith(issuesUrl(settings).toLowerCase()),
  }),
  openArchive: async (settings, { env }) => (await import('./archive.ts')).githubArchive(settings, env),
  closingLine: (location) => location.replace(/^.*\/([^/]+\/[^/]+)\/issues\//, 'Closes $1#'),
  suggest({ kind, repository, apiUrl }) {
    const settings = githubIssuesSettings.safeParse({ kind, repository, ...(apiUrl !== undefined && { apiUrl }) }).data;
    if (!settings) return null;
    return {
      settings,
      question: `Take tickets from the issues of ${repository} that are labelled ${settings.label}?`,
      steps: [
        `export ${tokenVariable}=...  # may write Contents, Pull requests and Issues`,
        'issue-fixer doctor',
        `issue-fixer serve  # then label an issue ${settings.label}`,
      ],
    };
  },
};
