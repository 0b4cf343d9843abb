import type { AgentTask } from '../../adapters/agents/agent.ts';
import { turnsIn } from '../../adapters/agents/kinds.ts';
import { withLines, withoutSecrets } from '../../lib/secrets.ts';
import type { RunContext } from '../../proof/prover.ts';
import type { AppDeps, TicketJob } from './deps.ts';

type Deps = Pick<AppDeps, 'settings'>;
type Watched = Pick<TicketJob, 'live'>;

/** A picture that the model reads is echoed in base64, and would crowd out all else. */
const withoutPictures = (line: string) => line.replace(/(?<![\w+/])[\w+/]{2000,}=*/g, '…');

/** Most of what an agent's command line prints is bookkeeping, which no page shows. */
const saysSomething = (line: string) => turnsIn(line)?.some(({ text }) => text.trim()) ?? true;

/** Shows an agent's prompt and what it prints, as they come. */
export function watchAgent({ settings }: Deps, { live }: Watched): Pick<AgentTask, 'onPrompt' | 'onPrinted'> {
  if (!live) return {};
  const secrets = withLines(settings.secrets);
  return {
    onPrompt: (prompt) => live.showPrompt(withoutSecrets(prompt, settings.secrets)),
    onPrinted: (text) =>
      live.addLines(withoutSecrets(text, secrets).split('\n').map(withoutPictures).filter(saysSomething)),
  };
}

/** Shows each run of a proof as it starts and ends. */
export const watchRuns = ({ settings }: Deps, { live }: Watched): Pick<RunContext, 'onRun'> => ({
  onRun: ({ result, ...run }) =>
    live?.showRun({ ...run, result: result && { ...result, detail: withoutSecrets(result.detail, settings.secrets) } }),
});
