import type { Desk } from '../../actors/auditor/desk.ts';
import { drive, type Wait } from '../../actors/auditor/drive.ts';
import { reportPath, writeDraft } from '../../actors/auditor/report.ts';
import { reportLines, summaryOf } from '../../actors/auditor/summary.ts';
import { systemClock } from '../../actors/runtime/clock.ts';
import { type Actor, Runtime } from '../../actors/runtime/runtime.ts';
import { isAuditing } from '../../machines/auditor-context.ts';
import { withDesk } from '../audit-desk.ts';
import { loadConfig } from '../config.ts';
import { exit } from '../exit.ts';
import { openLogger } from '../logger.ts';
import { type GlobalOptions, openProject } from '../project.ts';
import { secretsOf } from '../secrets.ts';
import { Shutdown } from '../shutdown.ts';
import { withStore } from '../store.ts';
import { print, printable } from '../terminal.ts';

type Run = (job: 'audit' | 'improve') => ReturnType<typeof drive>;

/** The auditor at a person's request. It needs no tracker, and so none of its credentials. */
export async function withAuditor(
  options: GlobalOptions,
  use: (desk: Desk, run: Run, signal: AbortSignal) => Promise<number>,
) {
  const project = await openProject(options);
  const config = await loadConfig(project.configPath);
  return withStore(project, (store) => {
    const logger = openLogger('info', secretsOf(project.root, config, store.nats.url), !options.json);
    const signal = new Shutdown().onSignals((message) => logger.info(message)).stopping;
    const onStep = ({ state, context: { todo } }: Actor<'auditor'>) =>
      logger.info([state, state === 'label' || state === 'measure' ? '' : todo[0]].filter(Boolean).join(' '));
    return withDesk({ store, config, runtime: new Runtime(store.log, systemClock, logger) }, (desk) =>
      use(desk, (job) => drive(desk, job, { by: 'person', signal, onStep }), signal),
    );
  });
}

export const exitFor = (wait: Wait | null, isDone: boolean) =>
  wait?.key === 'breaker' ? exit.breakerOpen : isDone && !wait ? exit.done : exit.notDone;

export const waitText = ({ reason }: Wait, job: string) =>
  `${reason}\nRun \`issue-fixer ${job}\` again later to go on.`;

export const audit = (options: GlobalOptions) =>
  withAuditor(options, async (desk, run, signal) => {
    const { wait, ...auditor } = await run('audit');
    const { cycle, dropped, reason } = auditor.context;
    const published = !wait && auditor.state === 'published';
    const isHeld = wait && wait.key !== 'busy' && wait.key !== 'stopped' && isAuditing(auditor.state);
    const isWritten = wait ? isHeld && (await writeDraft(desk, auditor.context, wait.reason, signal)) : !reason;

    const [html, markdown] = ['html', 'md'].map((format) =>
      isWritten ? reportPath(desk, cycle, !published, format) : null,
    );
    const draft = isWritten ? ['Its figures and charts are in the draft:', ...reportLines(desk, cycle, true)] : [];
    const text = wait ? [waitText(wait, 'audit'), ...draft].join('\n') : summaryOf(desk, auditor, 'audit');
    const result = { audit: cycle, published, html, markdown, missing: dropped, reason: wait?.reason ?? reason };
    await print(options.json ? JSON.stringify(result) : printable(text));
    return exitFor(wait, published);
  });
