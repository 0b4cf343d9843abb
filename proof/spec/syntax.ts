import type { NodePath } from '@babel/traverse';
import type { Node } from '@babel/types';

const runsInPage = /^(evaluate(Handle|All)?|\$\$?eval|waitForFunction|addInitScript)$/;

/** The text of a string, or the fixed parts of a template. */
export function textOf(node: Node | null | undefined) {
  if (node?.type === 'StringLiteral') return node.value;
  return node?.type === 'TemplateLiteral' ? node.quasis.map(({ value }) => value.raw).join('') : undefined;
}

/** The `b` of `a.b`, `a['b']` and `{ b: 1 }`. */
export function nameOf(node: Node | null | undefined): string | undefined {
  if (node?.type === 'Identifier') return node.name;
  if (!node || !('computed' in node)) return undefined;
  const key = 'property' in node ? node.property : node.key;
  return !node.computed && key.type === 'Identifier' ? key.name : textOf(key);
}

/** Whether an import is Playwright's `test` or `expect`. A suite may export its own under a name such as `adminTest`. */
export function importedAs(node: Node | undefined) {
  if (node?.type !== 'ImportSpecifier' && node?.type !== 'ImportDefaultSpecifier') return undefined;
  const names = [node.local.name, 'imported' in node ? nameOf(node.imported) : ''].join(' ');
  if (/\b(test|it|\w+Test|test(With|As)\w+)\b/.test(names)) return 'test';
  return /\bexpect\b/.test(names) ? 'expect' : undefined;
}

/** The `a` of `a.b(c).d`. */
export function rootOf(node: Node): Node {
  if ('object' in node) return rootOf(node.object);
  if ('callee' in node) return rootOf(node.callee);
  return node.type === 'TSAsExpression' || node.type === 'TSNonNullExpression' ? rootOf(node.expression) : node;
}

export const isSentToPage = ({ parent, listKey }: NodePath) =>
  listKey === 'arguments' && 'callee' in parent && runsInPage.test(nameOf(parent.callee) ?? '');

/** Whether this is inside a function that is handed to the page, directly or by its name. */
export const isInPage = (path: NodePath) =>
  path.findParent((outer) => {
    if (!outer.isFunction()) return false;
    const declaration = outer.isFunctionDeclaration() ? outer.node : outer.parent;
    const name = 'id' in declaration ? nameOf(declaration.id) : undefined;
    const uses = (name && outer.parentPath.scope.getBinding(name)?.referencePaths) || [outer];
    return uses.length > 0 && uses.every(isSentToPage);
  }) !== null;

/** Whether the value is chosen by a condition, here or in a variable that it reads. */
export function isChosen(value: NodePath, seen = new Set<Node>()): boolean {
  if (seen.has(value.node)) return false;
  seen.add(value.node);
  const chooses = (path: NodePath) => {
    if (path.isConditionalExpression()) return true;
    const binding = path.isReferencedIdentifier() ? path.scope.getBinding(nameOf(path.node) ?? '') : undefined;
    if (!binding) return false;
    return (
      binding.constantViolations.some((change) => change.findParent((outer) => outer.isIfStatement())) ||
      (binding.path.isVariableDeclarator() && isChosen(binding.path.get('init') as NodePath, seen))
    );
  };
  if (!value.node) return false;
  let found = chooses(value);
  value.traverse({
    Function: (inner) => inner.skip(), // Measuring code may branch.
    Expression: (inner) => {
      found ||= chooses(inner);
    },
  });
  return found;
}

const givesData = /^(parse|json|jsonValue|postDataJSON|evaluate(All)?|\$\$?eval)$/;

/** Whether a member is read from what JSON or the page gave, which can be none of Playwright's objects. */
export function isData(path: NodePath | null | undefined, depth = 0): boolean {
  if (!path?.node || depth > 50) return false;
  const from = (key: string) => isData(path.get(key) as NodePath, depth + 1);
  if (path.isCallExpression()) return givesData.test(nameOf(path.node.callee) ?? '') || from('callee');
  const inner = ['object', 'callee', 'argument', 'expression'].find((key) => key in path.node && !path.isFunction());
  if (inner) return from(inner);
  if (path.isVariableDeclarator()) {
    const loop = path.parentPath.parentPath;
    return loop?.isForOfStatement() ? isData(loop.get('right'), depth + 1) : from('init');
  }
  // A callback's parameter, as in `rows.map((row) => row._type)`.
  if (path.listKey === 'params') return isData(path.parentPath?.parentPath?.get('callee') as NodePath, depth + 1);
  if (path.isObjectProperty() || path.isObjectPattern()) return isData(path.parentPath, depth + 1);
  const binding = path.isIdentifier() ? path.scope.getBinding(path.node.name) : undefined;
  return binding?.constant === true && isData(binding.path, depth + 1);
}
