import type { z } from 'zod';
import { claude } from './claude/kind.ts';
import { codex } from './codex/kind.ts';
import { command } from './command/kind.ts';
import type { AgentKind, Turn } from './kind.ts';

/** Every agent. The first is the default. */
export const agentKinds = [claude, codex, command] as const;

export type AgentSettings = z.output<(typeof agentKinds)[number]['settings']>;

/** A transcript does not name its agent, so each kind is asked. Null for a line that none of them knows. */
export const turnsIn = (line: string) =>
  line.startsWith('{')
    ? agentKinds.reduce<Turn[] | null>((found, kind) => found ?? kind.turnsIn?.(line) ?? null, null)
    : null;

export const agentKindOf = (settings: AgentSettings) =>
  agentKinds.find((kind) => kind.settings.shape.kind.value === settings.kind) as AgentKind;
