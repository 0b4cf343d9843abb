import { type AgentSettings, agentKindOf, agentKinds } from './kinds.ts';

/** The part of the configuration that chooses agents. */
export interface AgentChoice {
  agent: AgentSettings;
  /** The phases that have an agent of their own. */
  agentFor?: Partial<Record<string, AgentSettings>>;
}

const agentsIn = ({ agent, agentFor = {} }: AgentChoice) =>
  [agent, ...Object.values(agentFor)].flatMap((settings) =>
    settings ? { settings, kind: agentKindOf(settings) } : [],
  );

/** The names of the variables whose values must show nowhere. */
export const agentSecrets = agentKinds.flatMap(({ secrets }) => secrets);

/** The names of the variables that agents are given, some of which may hold secrets. */
export const exposedVariables = (choice: AgentChoice) =>
  agentsIn(choice).flatMap(({ kind, settings }) => kind.exposes?.(settings) ?? []);

/** The names of the variables that a service must be given. */
export const agentVariables = (choice: AgentChoice, env: NodeJS.ProcessEnv) =>
  agentsIn(choice).flatMap(({ kind, settings }) => kind.variables(settings, env));

/** The agents' own files, which may lie in the repository. */
export const agentFiles = (choice: AgentChoice) =>
  agentsIn(choice).flatMap(({ kind, settings }) => kind.files?.(settings) ?? []);

/** A phase's kind of agent, or null if it is the usual one. Agents of one kind share an account, and so its outages and limits. */
export function otherKindFor({ agent, agentFor = {} }: AgentChoice, phase: string) {
  const { kind } = agentFor[phase] ?? agent;
  return kind === agent.kind ? null : kind;
}

/** Whether it must start in a checkout even where it has no code to read. */
export const needsCheckout = (settings: AgentSettings) => agentKindOf(settings).files !== undefined;
