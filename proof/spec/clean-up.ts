import type { NodePath } from '@babel/traverse';
import type { Node } from '@babel/types';
import { importedAs, isInPage, nameOf, rootOf } from './syntax.ts';

const isClose = (node: Node | null | undefined): boolean => {
  if (node?.type === 'ExpressionStatement') return isClose(node.expression);
  if (node?.type === 'AwaitExpression') return isClose(node.argument);
  if (node?.type === 'BlockStatement') return node.body.every(isClose);
  if (node?.type === 'ArrayExpression') return node.elements.every(isClose);
  if (node?.type !== 'CallExpression') return false;
  const name = nameOf(node.callee);
  return name === 'close' || ((name === 'all' || name === 'allSettled') && isClose(node.arguments[0]));
};

/** Whether nothing but more closing follows, up to the end of the test or of a hook after it. */
function isLast(path: NodePath): boolean {
  const parent = path.parentPath;
  if (!parent || parent.isLoop()) return false;
  if (path.isStatement() && path.inList && !path.getAllNextSiblings().every(({ node }) => isClose(node))) return false;
  if (parent.isTryStatement() && parent.node.finalizer && !isClose(parent.node.finalizer)) return false;
  if (!path.isFunction()) return isLast(parent);
  if (!parent.isCallExpression()) return false;
  const { callee } = parent.node;
  if (importedAs(path.scope.getBinding(nameOf(rootOf(callee)) ?? '')?.path.node) !== 'test') return false;
  const name = callee.type === 'Identifier' ? '' : nameOf(callee);
  return name === 'step' ? isLast(parent) : /^(|afterEach|afterAll)$/.test(name ?? 'other');
}

/**
 * Where the name `close` stands, if this call closes a tab or a context as the last thing that the test does. Only a
 * passing run gets that far, and would then have no page to compare with the failing one's.
 */
export function findFinalClose(path: NodePath) {
  if (!path.isCallExpression() || path.node.callee.type !== 'MemberExpression' || isInPage(path)) return undefined;
  const { property, computed } = path.node.callee;
  const closes = !computed && nameOf(property) === 'close' && isClose(path.getStatementParent()?.node);
  return closes && isLast(path) ? Number(property.start) : undefined;
}

/** Makes each of them an optional call of a method that does not exist. It is as long, so every place stays where it was. */
export const withoutCloses = (source: string, places: number[]) =>
  places.reduce((text, at) => `${text.slice(0, at)}nop?.${text.slice(at + 'close'.length)}`, source);
