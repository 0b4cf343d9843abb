#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from 'commander';
import type { Operator } from '../actors/operator.ts';
import manifest from '../package.json' with { type: 'json' };

// Everything else is imported by the command that needs it, so that `--help` starts as fast as Node does.

const program = new Command('issue-fixer')
  .description(manifest.description)
  .version(manifest.version)
  .option('--config <file>', 'the configuration (default: issue-fixer.yaml in the repository)')
  .option('--json', 'print only JSON on stdout')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Run `issue-fixer --help` for the commands.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .addHelpText(
    'after',
    `
Examples:
  issue-fixer init && issue-fixer doctor    Set up this repository, and try every part
  issue-fixer prove e2e/cart.spec.ts        Prove your own fix, with no model
  issue-fixer fix tickets/cart-total.md     Fix the bug that this file describes
  issue-fixer serve                         Work on tickets as they come
  issue-fixer show cart-total               See what became of a ticket, and what it cost

Exit status:
  0  Done
  1  A ticket was not fixed, or a proof or a check failed
  2  Wrong usage, configuration or input
  3  All work has stopped: see \`issue-fixer status\`

The manual starts at docs/try-it.md in Issue-Fixer's folder.`,
  );

type Options = { config?: string; json?: boolean; untilIdle?: boolean; failed?: boolean; until?: number };

function command(usage: string, description: string, run: (words: string[], options: Options) => Promise<number>) {
  const added = program.command(usage).description(description);
  return added.action(async () => {
    process.exitCode = await run(added.processedArgs.flat(), added.optsWithGlobals());
  });
}

const operate = async (options: Options, act: (operator: Operator) => Promise<string>) =>
  (await import('./commands/operate.ts')).operate(options, act);

function sequence(text: string) {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be the "seq" of an event.');
  return Number(text);
}

function minutes(text: string) {
  if (!/^\d{1,4}(\.\d+)?$/.test(text) || Number(text) === 0)
    throw new InvalidArgumentError('It must be a number above 0 and below 10000.');
  return Number(text);
}

function wholeNumber(text: string) {
  if (!/^0*[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, from 1 up.');
  return Number(text);
}

function amount(text: string) {
  const usd = Number(text.replace(/^\$/, ''));
  if (!Number.isFinite(usd) || usd <= 0) throw new InvalidArgumentError('It must be dollars, such as 50.');
  return usd;
}

program.commandsGroup('Set up:');
command('init', 'write a configuration for this repository', async (_, options) =>
  (await import('./commands/init.ts')).init(options),
).option('--schema', "only print the configuration's JSON Schema");
command('doctor', 'try every part of the configuration', async (_, options) =>
  (await import('./commands/doctor.ts')).doctor(options),
);
command('unit', 'write a systemd or launchd unit that keeps `serve` running', async (_, options) =>
  (await import('./commands/unit.ts')).unit(options),
)
  .addOption(new Option('--kind <manager>', "by default, this system's").choices(['systemd', 'launchd']))
  .option('--worker', 'run `worker` instead')
  .option('--print', 'only print the unit');

program.commandsGroup('Work:');
command('fix <tickets...>', 'fix these bugs: Markdown files, or keys such as WEB-12', async (tickets, options) =>
  (await import('./commands/fix.ts')).fix(tickets, options),
);
command(
  'prove <spec>',
  'prove that a Playwright test fails without a change and passes with it',
  async ([spec = ''], options) => (await import('./commands/prove.ts')).prove(spec, options),
)
  .option('--base <ref>', 'the code without the fix (default: where the fix left the base branch)')
  .option('--fix <ref>', 'the code with the fix (default: the working copy)')
  .option('--app <name>', 'the app, or app/environment, if there are several')
  .option('--evidence <folder>', 'where the evidence goes (default: in the state folder)');
command('backtest [tickets...]', 'see how it does on bugs that people have already fixed', async (tickets, options) =>
  (await import('./commands/backtest.ts')).backtest(tickets, options),
)
  .option('--last <n>', 'only the tickets that were fixed last (default: 50, if none is named)', wholeNumber)
  .option('--cap <usd>', 'the most that it may spend (default: caps.backtestUsd)', amount)
  .option('--dry-run', 'only list the tickets, and the most that they can cost')
  .option('--yes', 'do not ask before spending')
  .option('--against <n>', "run an earlier backtest's tickets again, and compare", wholeNumber)
  .option('--compare <n...>', 'only compare two backtests that have run');
command('serve', "work on the tracker's tickets as they come", async (_, options) =>
  (await import('./commands/serve.ts')).serve(options),
)
  .option('--until-idle', 'exit once nothing can move without a person')
  .option(
    '--minutes <n>',
    'with --until-idle: start no phase later than this, and leave the rest to the next run',
    minutes,
  );
command('worker', 'help a `serve` with its tickets, through NATS_URL', async (_, options) =>
  (await import('./commands/serve.ts')).worker(options),
);

program.commandsGroup('Inspect:');
command('status', 'show the tickets, the spend, and why any work waits', async (_, options) =>
  (await import('./commands/status.ts')).status(options),
);
command('show <key>', "show one ticket's timeline, evidence and cost", async ([key = ''], options) =>
  (await import('./commands/show.ts')).show(key, options),
);
command('events [key]', "print the log, or one ticket's part of it, as JSON Lines", async ([key], options) =>
  (await import('./commands/events.ts')).events(key, options),
);
command('replay <file>', 'show the status from a file that `events` wrote', async ([file = ''], options) =>
  (await import('./commands/replay.ts')).replay(file, options),
).option('--until <seq>', 'stop after the event with this "seq"', sequence);

program.commandsGroup('Measure:');
command('kpi', 'show what it delivers and what it costs', async (_, options) =>
  (await import('./commands/kpi.ts')).kpi(options),
)
  .option('--from <when>', 'only tickets taken in since a date, or days ago such as 30d')
  .option('--to <when>', 'only tickets taken in before this')
  .option('--app <name>', "only one app's tickets");
command('audit', 'report whether it is worth its cost, and what to change', async (_, options) =>
  (await import('./commands/audit.ts')).audit(options),
);
command('improve', "turn the last audit's proposals into a draft pull request", async (_, options) =>
  (await import('./commands/improve.ts')).improve(options),
);

program.commandsGroup('Operate:');
command('retry [key]', 'start a ticket over, with its caps reset', ([key], options) => {
  if ((key === undefined) === !options.failed) program.error("error: give either a ticket's key or --failed");
  return operate(options, (operator) => (key === undefined ? operator.retryFailed() : operator.retry(key)));
}).option('--failed', 'retry every failed ticket, in its original order');
command('cancel <key>', 'stop work on a ticket', ([key = ''], options) =>
  operate(options, (operator) => operator.cancel(key)),
);
command('answer <key> <text...>', "answer a waiting ticket's question", ([key = '', ...text], options) =>
  operate(options, (operator) => operator.answer(key, text.join(' '))),
);
command('demonstrate <key>', 'open the app, to show a bug or confirm its fix', async ([key = ''], options) =>
  (await import('./commands/demonstrate.ts')).demonstrate(key, options),
);
command('pause', 'start no new work until `resume`', (_, options) => operate(options, (operator) => operator.pause()));
command('resume', 'undo a pause, and try at once whatever is being waited for', (_, options) =>
  operate(options, (operator) => operator.resume()),
);
command('drain', 'let running phases end, then stop the service and its workers', async (_, options) =>
  (await import('./commands/operate.ts')).drain(options),
);
command('breaker <reset>', 'let work start again after a fault has stopped all of it', ([word], options) => {
  if (word !== 'reset') program.error('error: the only breaker command is `breaker reset`');
  return operate(options, (operator) => operator.resetBreaker());
});
command('backup <file>', 'save the log and its artifacts, even while serving', async ([file = ''], options) =>
  (await import('./commands/backup.ts')).backup(file, options),
);
command('restore <file>', 'fill an empty state folder or NATS server from a backup', async ([file = ''], options) =>
  (await import('./commands/backup.ts')).restore(file, options),
);

// `issue-fixer events | head` is no error.
process.stdout.on('error', (error) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = (await import('./failure.ts')).reportFailure(error);
}
