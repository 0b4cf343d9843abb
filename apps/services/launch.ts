import { delimiter, join } from 'node:path';
import { packagePath } from '../../lib/package.ts';
import type { Launch, Mount, Sandbox } from '../sandbox/sandbox.ts';
import { type App, AppStartError } from '../workspace/slot.ts';
import { type DatabaseName, databases, findDatabase } from './databases.ts';
import type { Inspection } from './inspector.ts';
import type { Plan } from './supervisor.ts';

const supervisor = { hostPath: packagePath('dist', 'apps', 'services', 'supervisor.js'), name: 'supervisor.mjs' };

export const databasesIn = ({ services = [] }: App) => services.filter((service) => typeof service === 'string');
export const commandsIn = ({ services = [] }: App) => services.filter((service) => typeof service === 'object');

/** What stands before each line that a service prints. */
export const nameOf = (service: DatabaseName | { run: string }) =>
  typeof service === 'string' ? service : service.run.trim().replace(/\s*\n\s*/g, ' ');

/** Whether its servers hold data that a run can change without any sign of it in the browser. */
export const hasOwnData = ({ services = [], seed }: App) => services.length > 0 || seed !== undefined;

async function requireDatabase(name: DatabaseName) {
  const folders = await findDatabase(databases[name]);
  if (folders) return folders;
  const remedy = `Install the package ${databases[name].package}. It need not be running.`;
  throw new AppStartError(`\`services\` names ${name}, and ${databases[name].program} was not found. ${remedy}`, '');
}

interface Request {
  /** The shell command that runs once all else is ready. */
  last: string;
  /** The host folder of the databases' data. */
  data: string;
  /** Only a server has the commands beside it, and what its services print in its own output. */
  isServer: boolean;
  inspection?: Omit<Inspection, 'counters'>;
}

/** What to launch so that `last` runs beside an app's services, in one sandbox. Throws `AppStartError`. */
export async function planServices(
  sandbox: Sandbox,
  app: App,
  { last, data, isServer, inspection }: Request,
): Promise<Required<Pick<Launch, 'command' | 'env' | 'mounts'>>> {
  const names = databasesIn(app);
  const dataMount: Mount = { hostPath: data, name: 'data', writable: true };
  const plan: Plan = {
    services: [
      ...names.map((name) => ({
        name,
        port: databases[name].port,
        ...databases[name].service(join(sandbox.pathOf(dataMount), name)),
      })),
      ...(isServer ? commandsIn(app) : []).map((command) => ({ name: nameOf(command), ...command })),
    ],
    last,
    isQuiet: !isServer,
    inspection: inspection && { ...inspection, counters: names.map((name) => databases[name].counter) },
  };
  const path = [app.env?.PATH ?? [], ...(await Promise.all(names.map(requireDatabase)))].flat().join(delimiter);
  return {
    command: ['node', sandbox.pathOf(supervisor), JSON.stringify(plan)],
    env: Object.assign(path ? { PATH: path } : {}, ...names.map((name) => databases[name].env)),
    mounts: [supervisor, dataMount],
  };
}
