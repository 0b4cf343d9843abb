import { parse } from '@babel/parser';
import type { CallExpression, Node, Program } from '@babel/types';
import { importedAs } from './syntax.ts';

/** One test of a file, as a spec of its own. Its lines have the numbers that they have in the file. */
export interface FileTest {
  title: string;
  lines: { first: number; last: number };
  /** The test as it is written, without its layout. */
  text: string;
  spec: Buffer;
  /** It has no step called `expected`, so the whole of it was made that step. */
  isOrdinary: boolean;
}

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null && 'type' in value;
const childrenOf = (node: Node) => Object.values(node).flat().filter(isNode);

const importsOf = (program: Program) => program.body.filter((node) => node.type === 'ImportDeclaration');

/** The names under which the file has Playwright's `test`, or one of its suite's. */
const testNames = (program: Program) => [
  'test',
  ...importsOf(program).flatMap(({ specifiers }) =>
    specifiers.flatMap((each) => (importedAs(each) === 'test' ? each.local.name : [])),
  ),
];

const namesIn = (node: Node): string[] =>
  node.type === 'Identifier' ? [node.name] : node.type === 'ImportDeclaration' ? [] : childrenOf(node).flatMap(namesIn);

const parseProgram = (source: string) =>
  parse(source, { sourceType: 'module', plugins: ['typescript', 'decorators'], attachComment: false }).program;

const lineEndsOf = (source: string, node: Node) => textAt(source, node).replace(/[^\n]/g, '');

/** The text with each of these nodes replaced. */
const replaceNodes = <Found extends Node>(source: string, nodes: Found[], replace: (node: Found) => string) =>
  nodes.reduceRight((text, node) => text.slice(0, node.start ?? 0) + replace(node) + text.slice(node.end ?? 0), source);

/** What only the file's other tests import, such as `node:fs`, is no reason to refuse this one. */
function withoutUnusedImports(source: string) {
  const program = parseProgram(source);
  const used = new Set(namesIn(program));
  const unused = importsOf(program).filter(
    ({ specifiers }) => specifiers.length > 0 && !specifiers.some(({ local }) => used.has(local.name)),
  );
  return replaceNodes(source, unused, (node) => lineEndsOf(source, node));
}

function findDeclarations(node: Node, source: string, names: string[]): CallExpression[] {
  if (
    node.type === 'CallExpression' &&
    node.arguments.length > 1 &&
    /Function/.test(node.arguments.at(-1)?.type ?? '')
  ) {
    const [object = '', modifier] = textAt(source, node.callee).split('.');
    if (names.includes(object) && /^(only|skip|fixme|fail)$|^$/.test(modifier ?? '')) return [node];
  }
  return childrenOf(node).flatMap((child) => findDeclarations(child, source, names));
}

const textAt = (source: string, { start, end }: Node) => source.slice(start ?? 0, end ?? 0);

function withinExpectedStep(source: string, test: CallExpression) {
  const [name] = textAt(source, test.callee).split('.');
  const callback = test.arguments.at(-1);
  const body = callback && 'body' in callback ? (callback.body as Node) : test;
  const [before, after] = [source.slice(test.start ?? 0, body.start ?? 0), source.slice(body.end ?? 0, test.end ?? 0)];
  const step = `${name}.step('expected', async () => ${textAt(source, body)})`;
  return before + (body.type === 'BlockStatement' ? `{ await ${step}; }` : step) + after;
}

/** The tests in a Playwright file. None if it does not parse: the proof then says why. */
export function splitTests(source: string): FileTest[] {
  let program: Program;
  try {
    program = parseProgram(source);
  } catch {
    return [];
  }
  const tests = findDeclarations(program, source, testNames(program));
  const leftOut = (test: Node) => `void 0${lineEndsOf(source, test)}`;

  return tests.map((test) => {
    const alone = (text: string) => replaceNodes(source, tests, (other) => (other === test ? text : leftOut(other)));
    const asWritten = alone(textAt(source, test));
    const isOrdinary = !/\.step\(\s*(['"`])expected\1/.test(asWritten);
    const [title = test] = test.arguments;
    return {
      title: title.type === 'StringLiteral' ? title.value : textAt(source, title),
      lines: { first: test.loc?.start.line ?? 0, last: test.loc?.end.line ?? 0 },
      text: textAt(source, test).replace(/\s+/g, ''),
      spec: Buffer.from(withoutUnusedImports(isOrdinary ? alone(withinExpectedStep(source, test)) : asWritten)),
      isOrdinary,
    };
  });
}

/** The tests that an earlier version of the file lacks in this form. */
export function newTests(source: string, earlier: string) {
  const known = splitTests(earlier).map(({ text }) => text);
  return splitTests(source).filter(({ text }) => !known.includes(text));
}
