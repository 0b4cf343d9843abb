import { collectOutput } from '../../apps/sandbox/output.ts';
import type { Sandbox, SandboxedProgram } from '../../apps/sandbox/sandbox.ts';
import { databases } from '../../apps/services/databases.ts';
import { commandsIn, databasesIn, nameOf } from '../../apps/services/launch.ts';
import { type App, AppStartError, type Slot } from '../../apps/workspace/slot.ts';
import { serviceLimits } from '../limits.ts';

/** Only the program that is being waited for is judged, and by its own lines. It may name the ports of the others. */
export function findWrongPort(app: App, serverPort: number, output: string) {
  const lines = output.split('\n');
  const services = app.services ?? [];
  const linesOf = (service: (typeof services)[number]) =>
    lines.flatMap((line) => (line.startsWith(`[${nameOf(service)}] `) ? line.slice(nameOf(service).length + 3) : []));
  const awaited = commandsIn(app).find((each) => each.port && !linesOf(each).includes('It listens.'));
  const [what, port, said] = awaited
    ? [`service \`${awaited.run}\``, awaited.port, linesOf(awaited)]
    : [
        `server \`${app.serve}\``,
        serverPort,
        lines.filter((line) => !services.some((each) => line.startsWith(`[${nameOf(each)}] `))),
      ];
  const named = [...said.join('\n').matchAll(/(?:(?:localhost|\d\.\d+|\]):|\bport:? )(\d{4,5})\b/gi)].map(([, each]) =>
    Number(each),
  );
  const known = [
    serverPort,
    ...[...commandsIn(app), ...databasesIn(app).map((name) => databases[name])].map((each) => each.port),
  ];
  const wrong = named.find((each) => !known.includes(each));
  if (!wrong || named.some((each) => each === port)) return undefined;
  return `The ${what} says that it listens on ${wrong}, and not on $PORT (${port}).`;
}

/**
 * A server that ignores $PORT is the commonest mistake, and a slot waits minutes for it. Here the wait ends once a
 * server has announced another port and then gone quiet.
 */
export function watchingPorts(sandbox: Sandbox) {
  let onServer = (_program: SandboxedProgram, _port: number) => {};

  const serveOn =
    (slot: Slot): Slot['serve'] =>
    async (commit, app, signal) => {
      const misplaced = new AbortController();
      let [timer, isWaiting] = [undefined as NodeJS.Timeout | undefined, true];
      onServer = (program, port) => {
        const tail = collectOutput(program);
        const judge = () => {
          const message = findWrongPort(app, port, tail.text());
          if (message) misplaced.abort(new AppStartError(message, tail.text()));
        };
        const waitAgain = () => {
          clearTimeout(timer);
          if (isWaiting) timer = setTimeout(judge, serviceLimits.doctorQuietMs);
        };
        for (const stream of [program.stdout, program.stderr]) stream.on('data', waitAgain);
      };
      return slot.serve(commit, app, AbortSignal.any([signal, misplaced.signal])).finally(() => {
        isWaiting = false;
        clearTimeout(timer);
      });
    };

  const start: Sandbox['start'] = async (launch) => {
    const program = await sandbox.start(launch);
    if (launch.network?.serves) onServer(program, launch.network.serves.port);
    return program;
  };

  return { sandbox: { ...sandbox, start }, watched: (slot: Slot): Slot => ({ ...slot, serve: serveOn(slot) }) };
}
