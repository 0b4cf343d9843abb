import { dirname } from 'node:path';
import { UsageError } from '../../../lib/errors.ts';
import { findCli } from '../cli.ts';
import { Gateway } from '../gateway/server.ts';
import type { Program } from '../program.ts';
import type { ClaudeSettings } from './kind.ts';
import { claudeLimits } from './limits.ts';
import type { Provider } from './messages.ts';
import { defaultModel } from './models.ts';
import { ClaudeReader } from './reader.ts';

const [npmName, testedVersion] = ['@anthropic-ai/claude-code', '2.1.358'];

const claudeCode = {
  name: 'claude',
  testedVersion,
  // Without the flag, npm 12 skips the script that puts the program in place, and still reports success.
  install: `npm install --global --allow-scripts=${npmName} ${npmName}@${testedVersion}`,
};

const switches = {
  DISABLE_AUTOUPDATER: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1', // They keep the CLI alive, and call the model again.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: '1', // Or `@/some/path` in a ticket would send that file to the model.
  // Each of these would change the model: for an old name, for a flagged request, or for one that is not enabled.
  CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: '1',
  CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK: '1',
  CLAUDE_CODE_DISABLE_MODEL_ACCESS_FALLBACK: '1',
};

const flags = [
  ...['--print', '--output-format', 'stream-json', '--verbose'],
  ...['--no-session-persistence'],
  // Without these, the repository's own hooks and MCP servers would run.
  ...['--setting-sources', '', '--strict-mcp-config', '--disable-slash-commands'],
];

const allow = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };

/**
 * The CLI asks before it edits tools' settings, such as `.vscode/` and `.husky/`. Here `rules.protected` decides what a
 * fix may touch, so the answer is yes, but for the CLI's own folder and git's.
 */
const answerEdits = {
  matcher: 'Write|Edit',
  hooks: [
    {
      type: 'command',
      command: `grep -qE '"file_path":"([^"]*/)?[.](claude|git)/' || echo '${JSON.stringify(allow)}'`,
    },
  ],
};

export async function claudeProgram(
  settings: ClaudeSettings,
  env: NodeJS.ProcessEnv,
  connect: (settings: ClaudeSettings, env: NodeJS.ProcessEnv) => Provider,
): Promise<Program> {
  if (/^(default|best|fable|sonnet|opus|opusplan|haiku)(\[1m\])?$/i.test(settings.model ?? ''))
    throw new UsageError(
      `agent.model is "${settings.model}", whose meaning changes. Give a full name, like ${defaultModel}.`,
    );
  const cli = await findCli(claudeCode, env);
  const { model, service, remedy, variables, isSubscription } = connect(settings, env);

  return {
    model: model.name,
    warnings: async () => [...(await cli.warnings()), ...model.warnings],
    async prepare(task) {
      const program = await cli.locate();
      const gateway = await Gateway.open(service, model, env, task);
      const tools = ['Read', 'Glob', 'Grep', 'Bash', 'Write', ...(task.edits ? ['Edit'] : [])].join(',');
      // A helper is the one source of a key that the CLI reads in every mode, and that no SDK in the repository does.
      const signIn: { settings?: object; env: Record<string, string>; secret?: string } = isSubscription
        ? { env: { CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR: '3' }, secret: gateway.standIn }
        : {
            settings: { apiKeyHelper: 'printenv ISSUE_FIXER_STAND_IN' },
            env: { ISSUE_FIXER_STAND_IN: gateway.standIn },
          };
      return {
        launch: {
          command: [
            program,
            ...flags,
            '--settings',
            JSON.stringify({ ...signIn.settings, ...(task.edits && { hooks: { PermissionRequest: [answerEdits] } }) }),
            '--permission-mode',
            task.edits ? 'default' : 'dontAsk',
            '--tools',
            tools,
            '--allowedTools',
            tools,
            '--model',
            model.name,
          ],
          env: {
            ...switches,
            ...variables(gateway.url),
            ...signIn.env,
            CLAUDE_CODE_MAX_RETRIES: String(claudeLimits.retriesMax),
            // `run-spec` and a repository's checks can take longer than the two minutes that a command gets.
            BASH_DEFAULT_TIMEOUT_MS: String(Math.ceil(task.timeoutMs / 2)),
          },
          secret: signIn.secret,
          // A script needs the rest of its package; the native program is one file.
          mounts: [{ hostPath: /\.[cm]?js$/.test(program) ? dirname(program) : program }],
        },
        reader: new ClaudeReader(cli, remedy),
        gateway,
      };
    },
  };
}
