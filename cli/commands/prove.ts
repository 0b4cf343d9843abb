import { minute } from '../../lib/units.ts';
import type { RunEvent } from '../../proof/runs.ts';
import { exit } from '../../service/exit.ts';
import { type GlobalOptions, openProject } from '../../service/project.ts';
import { type ProveRequest, proveChange } from '../../service/prove/run.ts';
import { Shutdown } from '../../service/shutdown.ts';
import { describeRunEvent } from '../run-line.ts';
import { duration, painter, print, printable } from '../terminal.ts';

type Options = GlobalOptions & Pick<ProveRequest, 'base' | 'fix' | 'app' | 'evidence'>;

export async function prove(spec: string, options: Options) {
  const paint = painter(process.stderr);
  const say = (text: string) =>
    process.stderr.write(`${paint('dim', duration(performance.now()).padStart(7))}  ${printable(text)}\n`);
  const signal = new Shutdown().onSignals(() => say('Stopping.')).draining;

  // An install or a first compile can take minutes.
  const running = new Set<string>();
  const remind = () =>
    say(running.size > 0 ? `Still waiting for ${[...running].join(', ')}.` : 'Still setting up or starting the app.');
  const reminder = setInterval(remind, minute).unref();
  const project = await openProject(options);
  function onRun(event: RunEvent) {
    running[event.result ? 'delete' : 'add'](describeRunEvent({ ...event, result: null }));
    if (event.result) say(`  ${describeRunEvent(event)}`);
  }
  const { summary, ...result } = await proveChange(project, { ...options, spec, signal, onProgress: say, onRun }).catch(
    (error) => {
      throw signal.aborted ? new Error('It was stopped before there was a verdict.') : error;
    },
  );
  clearInterval(reminder);
  await print(options.json ? JSON.stringify(result) : printable(summary));
  say(`${result.verdict}. The pictures, videos and reports are in ${result.evidence}`);
  return result.verdict === 'FIXED' ? exit.done : exit.notDone;
}
