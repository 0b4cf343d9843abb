import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { openArtifacts } from '../events/artifacts.ts';
import { openLiveSteps } from '../events/live.ts';
import { digest } from '../lib/digest.ts';
import { messageOf, UsageError } from '../lib/errors.ts';
import type { Access } from '../web/dashboard/access.ts';
import { dashboardLimits } from '../web/dashboard/limits.ts';
import type { Config } from './config/schema.ts';
import { kpiSettingsOf, tablesPathOf } from './kpi.ts';
import { findLiveWorkers } from './live-workers.ts';
import type { Service } from './service.ts';

const recall = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8').trim() : '');

function remember(path: string, value: string) {
  if (recall(path) !== value) writeFileSync(path, value, { mode: 0o600 });
  return value;
}

async function loadPages(service: Service, access: Access) {
  const { config, runtime } = service;
  const { dashboardListener } = await import('../web/dashboard/app.ts');
  const { listBacktests, readReport } = await import('./backtest/store.ts');
  return dashboardListener(access, {
    runtime,
    artifactStore: await openArtifacts(service.nats.connection),
    liveSteps: await openLiveSteps(service.nats.connection),
    board: service.board,
    liveWorkers: async () => (await findLiveWorkers(service)).map(({ worker }) => worker),
    listBacktests: () => listBacktests(service),
    readBacktestReport: (id) => readReport(service, id),
    repository: service.root,
    settings: () => ({
      caps: config.current.caps,
      shadow: config.current.shadow,
      schedulesAudits: config.current.audit.scheduled,
      problem: config.problem,
    }),
    async draftAudit(context, reason) {
      const [{ withAuditorDeps }, { assembleDraft }] = await Promise.all([
        import('./auditor.ts'),
        import('../actors/auditor/report.ts'),
      ]);
      const { signal } = new AbortController();
      return withAuditorDeps(
        service,
        async (deps) => deps.render(await assembleDraft(deps, context, reason, signal)).html,
      );
    },
    async withFigures(use) {
      const { withTables } = await import('../projections/kpi/tables.ts');
      return withTables(service.log, tablesPathOf(service), (query) => use(query, kpiSettingsOf(config.current)));
    },
  });
}

/** Listens at once, and loads the dashboard itself only when someone first asks for it. */
export async function serveDashboard(service: Service, { dashboard }: Config) {
  const { host, port: configured } = dashboard;
  const [portPath, tokenPath] = [join(service.home, 'dashboard-port'), join(service.home, 'dashboard-token')];
  const server = createServer({ requestTimeout: dashboardLimits.requestMs });
  const listen = async (port: number) => once(server.listen(port, host), 'listening');

  let known = recall(tokenPath);
  await listen(configured ?? Number(recall(portPath)))
    .catch((error) => {
      if (configured) throw error;
      // Open tabs have been showing their cookie to whoever took the port.
      known = '';
      return listen(0);
    })
    .catch((error) => {
      throw new UsageError(`Cannot serve the dashboard: ${messageOf(error)}. Change dashboard.host or dashboard.port.`);
    });
  server.unref();
  const port = remember(portPath, String((server.address() as AddressInfo).port));
  const token = remember(tokenPath, known || randomBytes(24).toString('base64url'));
  const access = { token, scope: `/${digest(token).slice(0, 12)}/` };

  let pages: Promise<RequestListener> | undefined;
  server.on('request', (request, response) => {
    pages ??= loadPages(service, access);
    pages
      .then((handle) => handle(request, response))
      .catch((error) => {
        service.runtime.logger.error(`The dashboard failed: ${messageOf(error)}`);
        response.destroy();
      });
  });

  const reachedAt = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  return {
    url: `http://${reachedAt}:${port}${access.scope}?${new URLSearchParams({ token })}`,
    close: () => server.close().closeAllConnections(),
  };
}
