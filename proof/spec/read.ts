import { createRequire } from 'node:module';
import type * as Parser from '@babel/parser';
import type { NodePath } from '@babel/traverse';
import { messageOf } from '../../lib/errors.ts';
import { proofLimits } from '../limits.ts';
import { findFinalClose, withoutCloses } from './clean-up.ts';
import type { SpecImport } from './imports.ts';
import { assignedMember, isGlobal, memberOf, rules, sessionRule } from './rules.ts';
import { isInPage, nameOf, textOf } from './syntax.ts';

/** What a spec, or a module that it imports, does that bears on how it is run. */
interface Traits {
  /** It holds a stopwatch, so it needs the machine to itself. */
  timed: boolean;
  /** It sends requests of its own that may change the server, which no page would show. */
  writes: boolean;
  /** Browser functions that it replaces in order to answer for the backend. */
  invented: string[];
  /** What it gives to `goto`, and the addresses that it waits for. */
  routes: string[];
  /** It uploads something. */
  setsFiles: boolean;
  /** Its strings that could be the path of a file. */
  filePaths: string[];
}

export interface Spec extends Traits {
  source: string;
  imports: SpecImport[];
}

const require = createRequire(import.meta.url);

/** Babel is loaded on first use, since most commands read no spec. */
function parse(source: string, plugins: Parser.ParserPlugin[] = ['typescript', 'decorators']) {
  const parser: typeof Parser = require('@babel/parser');
  return parser.parse(source, { sourceType: 'module', plugins });
}

const walk = (source: string, enter: (path: NodePath) => void): void =>
  require('@babel/traverse').default(parse(source), { enter });

export function isJavaScript(source: string) {
  try {
    return Boolean(parse(source, []));
  } catch {
    return false;
  }
}

const filePath = /^(\.\/)?[^\s./*?[\]:][^\n*?[\]:]*\.\w+$/;

const noTraits = (): Traits => ({
  timed: false,
  writes: false,
  invented: [],
  routes: [],
  setsFiles: false,
  filePaths: [],
});

function routesIn(path: NodePath): string[] {
  const call = path.isCallExpression() ? (nameOf(path.node.callee) ?? '') : '';
  if (!path.isCallExpression() || !/^(goto|waitForURL|toHaveURL)$/.test(call)) return [];
  const [given] = path.get('arguments');
  const route: unknown = given?.isRegExpLiteral() ? given.node.pattern.replaceAll('\\/', '/') : given?.evaluate().value;
  if (typeof route !== 'string') return [];
  // Of a pattern, only one that spells a path out.
  return call === 'goto' ? [route] : (/^(?:\*\*|\.\*)?((?:\/[\w-]+)+\/?)\$?$/.exec(route)?.slice(1) ?? []);
}

function noteTraits(traits: Traits, path: NodePath) {
  const member = memberOf(path) ?? '';
  const assigned = assignedMember(path) ?? '';
  traits.timed ||= member === 'now' || isGlobal(path, /^(performance|PerformanceObserver)$/);
  traits.writes ||= (/^(post|put|patch|delete|fetch)$/.test(member) || isGlobal(path, /^fetch$/)) && !isInPage(path);
  traits.setsFiles ||= /^(setInputFiles|setFiles|drop)$/.test(member);
  const standsIn =
    /^(XMLHttpRequest|WebSocket|EventSource)$/.test(assigned) ||
    (assigned === 'fetch' && /\bResponse\b|\bjson\b|\breject\b|\bthrow\b/.test(path.toString()));
  if (standsIn) traits.invented.push(`window.${assigned}`);
  const text = textOf(path.node);
  if (text && filePath.test(text)) traits.filePaths.push(text);
  traits.routes.push(...routesIn(path));
}

/** Of a module of the repository. No rule applies to it, since no model wrote it. */
export function readTraits(source: string) {
  const traits = noTraits();
  try {
    walk(source, (path) => noteTraits(traits, path));
  } catch {
    // It is JSON or JSX, and drives no browser.
  }
  return traits;
}

/**
 * Reads a spec without running it: either why it is refused, or the spec, ready to run. With `mayImport`, its other
 * imports are listed, for the caller to judge.
 */
export function readSpec(
  bytes: Buffer,
  { signedIn, mayImport }: { signedIn: boolean; mayImport?: boolean },
): Spec | { refusal: string } {
  if (bytes.length > proofLimits.specBytesMax) {
    return { refusal: `The spec has ${bytes.length} bytes. Keep it under ${proofLimits.specBytesMax}.` };
  }
  const source = bytes.toString();
  // A function meant for the page may name globalThis. Called in Node, it finds this empty variable.
  const spec: Spec = { ...noTraits(), source: `${source}\n;var globalThis;`, imports: [] };
  const refusals = new Set<string>();
  const closes: number[] = [];
  const enter = (path: NodePath) => {
    if (mayImport && path.isImportDeclaration() && path.node.source.value !== '@playwright/test') {
      const { value: specifier, start, end } = path.node.source;
      if (path.node.importKind !== 'type')
        spec.imports.push({ specifier, start: Number(start) + 1, end: Number(end) - 1 });
      return path.skip();
    }
    for (const rule of signedIn ? [...rules, sessionRule] : rules) {
      const refusal = rule(path);
      if (refusal) refusals.add(`Line ${path.node.loc?.start.line}: ${refusal}.`);
    }
    noteTraits(spec, path);
    closes.push(...[findFinalClose(path) ?? []].flat());
  };
  try {
    walk(source, enter);
  } catch (error) {
    return { refusal: `The spec does not compile: ${messageOf(error)}` };
  }
  if (refusals.size > 0) return { refusal: [...refusals].slice(0, proofLimits.specLinesMax).join('\n') };
  return { ...spec, source: withoutCloses(spec.source, closes) };
}
