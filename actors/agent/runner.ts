import { z } from 'zod';
import type { Agent, AgentTask, Failure, Spent } from '../../adapters/agents/agent.ts';
import { ClassifiedError, messageOf } from '../../lib/errors.ts';
import { type Files, jsonFile } from '../../lib/files.ts';
import { renderProtocol } from './prompts.ts';

export interface AgentRequest<Result> extends Omit<AgentTask, 'prompt' | 'schema' | 'env'> {
  phase: string;
  ticketKey: string;
  round: number;
  /** The brief, from `renderPrompt`. The runner adds the list of input files, the schema and how to finish. */
  prompt: string;
  schema: z.ZodType<Result>;
  /** Files that must be written beside `result.json`, which may depend on the verdict. */
  requiredFiles?: string[] | ((result: Result) => string[]);
}

/** `files` is everything that the agent wrote, untrusted, with `result.json` as the schema parsed it. */
export type AgentOutcome<Result> = Spent & ({ result: Result; files: Files } | Failure);

export interface AgentRunner {
  /** The pinned model. Null where the program chooses its own. */
  modelFor(phase: string): string | null;
  /** Rejects, after a last `onCost`, when the signal aborts or this machine fails. */
  run<Result>(request: AgentRequest<Result>): Promise<AgentOutcome<Result>>;
}

export const agentRunner = (agentFor: (phase: string) => Agent): AgentRunner => ({
  modelFor: (phase) => agentFor(phase).model,
  async run({ phase, ticketKey, round, prompt, schema, requiredFiles = [], ...job }) {
    // Described as input, an object accepts keys that it does not name, just as parsing does.
    const jsonSchema = z.toJSONSchema(schema, { io: 'input' });
    const ran = await agentFor(phase).run({
      ...job,
      schema: jsonSchema,
      env: { ISSUE_FIXER_PHASE: phase, ISSUE_FIXER_TICKET: ticketKey, ISSUE_FIXER_ROUND: String(round) },
      prompt: (folders) =>
        `${prompt.trimEnd()}\n\n${renderProtocol({ ...folders, phase, files: Object.keys(job.inputs), schema: jsonSchema })}`,
    });
    if ('failure' in ran) return ran;

    const { files, ...spent } = ran;
    try {
      const result = schema.parse(JSON.parse(requireText(files, 'result.json')));
      for (const name of Array.isArray(requiredFiles) ? requiredFiles : requiredFiles(result)) requireText(files, name);
      return { ...spent, result, files: { ...files, 'result.json': jsonFile(result) } };
    } catch (error) {
      return {
        ...spent,
        failure: new ClassifiedError({ kind: 'retryable' }, describeInvalid(error)),
        overBudget: false,
        invalidResult: files['result.json'],
      };
    }
  },
});

function requireText(files: Files, name: string) {
  const text = new TextDecoder().decode(files[name]);
  if (!text.trim()) throw new Error(`The agent did not write ${name} in its output folder.`);
  return text;
}

function describeInvalid(error: unknown) {
  if (error instanceof z.ZodError) return `result.json does not satisfy its schema:\n${z.prettifyError(error)}`;
  return error instanceof SyntaxError ? `result.json is not JSON: ${error.message}` : messageOf(error);
}
