import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Confinement } from './confinement.ts';
import { hostEndpoint } from './endpoint.ts';
import { certificateVariables, environmentOf, type Variables } from './environment.ts';
import { removeTree } from './folders.ts';
import type { Scratch } from './scratch.ts';

/** No sandbox: programs get a cleared environment and a home of their own, and can reach all that we can. */
export const unconfined = (scratch: Scratch, env: Variables): Confinement => ({
  pathOf: (mount) => mount.hostPath,
  pathOfView: (view) => view.written,
  endpoint: hostEndpoint,
  async plan(launch, view) {
    const tmp = await scratch.fresh();
    const home = join(tmp, 'home');
    await mkdir(home);
    const trust = launch.network?.hosts?.length ? certificateVariables(env) : {};
    return {
      prefix: [],
      cwd: view?.written ?? launch.cwd ?? home,
      env: environmentOf({ path: env.PATH ?? '', home, tmp }, { ...trust, ...launch.env }),
      cleanUp: () => removeTree(tmp),
    };
  },
});
