import type { TrackerKind } from '../kind.ts';
import { baseUrl } from './credentials.ts';
import { jiraSettings } from './settings.ts';

export const jira: TrackerKind<typeof jiraSettings> = {
  settings: jiraSettings,
  secrets: ['JIRA_API_TOKEN', 'JIRA_WEBHOOK_SECRET'],
  needs: ({ edition }) => (edition === 'cloud' ? ['JIRA_EMAIL', 'JIRA_API_TOKEN'] : ['JIRA_API_TOKEN']),
  open: async (settings, { env, readOnly }) => ({
    tracker: (await import('./tracker.ts')).jiraTracker({ ...settings, readOnly }, env),
    source: 'jira',
    // Another site has other tickets with the same ids.
    covers: ({ source, location }) =>
      source === 'jira' && location.startsWith(`${baseUrl('url', settings.url)}/browse/`),
  }),
  openArchive: async (settings, { env }) => (await import('./archive.ts')).jiraArchive(settings, env),
  takesFiles: true,
  // Without a secret there is no telling deliveries from forgeries.
  webhook: async ({ JIRA_WEBHOOK_SECRET: secret }, onTicket) =>
    secret ? (await import('./webhook.ts')).jiraWebhook({ secret, onTicket }) : null,
};
