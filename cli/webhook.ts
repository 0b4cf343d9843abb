import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Bridge } from '../actors/leader/bridge.ts';
import { messageOf, UsageError } from '../adapters/errors.ts';
import { limits } from '../events/limits.ts';
import type { Equipment } from './kit.ts';

/** Listens for Jira's deliveries. Without a secret there is no telling them from forgeries, so then there is only polling. */
export async function serveWebhook({ config }: Equipment, bridge: Bridge) {
  const secret = process.env.JIRA_WEBHOOK_SECRET;
  if (config.tracker.kind !== 'jira' || !secret) return null;
  const { jiraWebhook } = await import('../adapters/jira/webhook.ts');
  const handle = jiraWebhook({ secret, onTicket: (id) => bridge.look(id) });
  const server = createServer(
    { requestTimeout: limits.webhookRequestMs, headersTimeout: limits.webhookRequestMs },
    (request, response) => {
      if (request.url?.split('?')[0] === '/webhook') handle(request, response);
      else response.writeHead(404).end();
    },
  );
  const { host, port = 0 } = config.webhook;
  await once(server.listen(port, host), 'listening').catch((error) => {
    throw new UsageError(`Cannot listen for webhooks: ${messageOf(error)}. Change webhook.host or webhook.port.`);
  });
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/webhook`,
    close: () => server.close().closeAllConnections(),
  };
}
