import type { NodePath } from '@babel/traverse';
import { harnessOptions, sourceFile } from './options.ts';
import { importedAs, isChosen, isData, isInPage, isSentToPage, nameOf, rootOf, textOf } from './syntax.ts';

/** Says why this piece of a spec is refused, if it is. */
type Rule = (path: NodePath) => string | false | null | undefined;

const onlyPlaywright = 'A spec may import only test, expect and devices from @playwright/test, and may not use Node';
const asAUser = 'Load the app with page.goto, and change it only as a user can';
const givenBrowser = 'Use the page, context or browser that the test is given, and state conditions with test.use';
const plainTest = 'Write one plain test that runs once and is meant to pass';

const refusedMembers: [RegExp, string][] = [
  [/^(setContent|addScriptTag|addStyleTag|routeFromHAR)$/, asAUser],
  [/^(browserType|connectOverCDP|newBrowserCDPSession|removeAllListeners)$/, givenBrowser],
  [/^(toHaveScreenshot|toMatchSnapshot)$/, 'No stored picture exists. Measure the pixels that matter instead'],
  [/^(constructor|prototype|__proto__|[gs]etPrototypeOf|definePropert(y|ies))$/, onlyPlaywright],
  [/^(repeatEachIndex|workerIndex|parallelIndex|expectedStatus)$/, 'Every run must do the same'],
];

export const isGlobal = (path: NodePath, names: RegExp) =>
  path.isReferencedIdentifier() &&
  names.test(nameOf(path.node) ?? '') &&
  !path.scope.getBinding(nameOf(path.node) ?? '') &&
  !path.findParent((outer) => outer.isTSType());

/** The member that this reads, as in `a.b` or `const { b } = a`. */
export function memberOf(path: NodePath) {
  const reads = path.isMemberExpression() || path.isOptionalMemberExpression() || path.parentPath?.isObjectPattern();
  return reads ? nameOf(path.node) : undefined;
}

export const assignedMember = ({ node }: NodePath) =>
  node.type === 'AssignmentExpression' && node.left.type === 'MemberExpression' ? nameOf(node.left) : undefined;

/** Whether a chain such as `test.describe.only` starts at the given import, under whatever name. */
function startsAt(path: NodePath, imported: string) {
  const specifier = path.scope.getBinding(nameOf(rootOf(path.node)) ?? '')?.path;
  const isPlaywright =
    specifier?.parent.type === 'ImportDeclaration' && specifier.parent.source.value === '@playwright/test';
  return (isPlaywright && specifier.isImportDefaultSpecifier() ? 'test' : importedAs(specifier?.node)) === imported;
}

/** The call of which this property's object is an argument, such as `use` for `test.use({ here })`. */
function optionOf(path: NodePath) {
  const call = path.parentPath?.isObjectExpression() ? path.parentPath.parentPath : null;
  return call?.isCallExpression() && startsAt(call, 'test') ? nameOf(call.node.callee) : undefined;
}

/** As in `test.skip(browserName === 'webkit')`. If the condition holds, the run counts for nothing. */
const skipsOnCondition = ({ node, parent }: NodePath) =>
  /^(skip|fixme)$/.test(nameOf(node) ?? '') &&
  parent.type === 'CallExpression' &&
  parent.arguments[0] !== undefined &&
  textOf(parent.arguments[0]) === undefined;

/** As in `expect(row._type)` or `row._type === 'a'`, from which a spec gets hold of nothing. */
const isOnlyCompared = ({ parentPath: parent, listKey }: NodePath) =>
  parent?.isBinaryExpression() || (listKey === 'arguments' && parent?.isCallExpression() && startsAt(parent, 'expect'));

export const rules: Rule[] = [
  ({ node }) => {
    const source = 'source' in node && node.source ? (textOf(node.source) ?? '') : '@playwright/test';
    const hint = source.startsWith('.')
      ? ". The repository's own fixtures need `playwright.imports` in the configuration"
      : '';
    return source !== '@playwright/test' && onlyPlaywright + hint;
  },
  (path) =>
    (path.isImport() ||
      path.isMetaProperty() ||
      path.isImportNamespaceSpecifier() ||
      path.isTSImportEqualsDeclaration() ||
      isGlobal(path, /^(process|require|module|exports|global|eval|Function|__dirname|__filename)$/) ||
      (isGlobal(path, /^(globalThis|Reflect|Proxy|arguments)$/) && !isInPage(path))) &&
    onlyPlaywright,
  (path) => {
    const member = memberOf(path);
    const refusal = member && refusedMembers.find(([names]) => names.test(member));
    return refusal && !isInPage(path) && `${member} is not allowed. ${refusal[1]}`;
  },
  (path) =>
    /^_(?!id$|links$|embedded$|source$)[a-z]/.test(memberOf(path) ?? '') &&
    !isInPage(path) &&
    !isData(path) &&
    !isOnlyCompared(path) &&
    `${memberOf(path)} is not allowed. A spec may not use Playwright's private members`,
  (path) => {
    if (!path.isAssignmentExpression() || !assignedMember(path) || isInPage(path)) return false;
    const kind = path.scope.getBinding(nameOf(rootOf(path.node.left)) ?? '')?.kind;
    return (!kind || kind === 'module') && 'A spec may assign only to its own variables';
  },
  (path) =>
    /^(only|skip|fixme|fail|extend)$/.test(memberOf(path) ?? '') &&
    (startsAt(path, 'test') || startsAt(path, 'expect')) &&
    !skipsOnCondition(path) &&
    `${memberOf(path)} is not allowed. ${plainTest}`,
  (path) => {
    const name = nameOf(path.node) ?? '';
    if (memberOf(path) === 'playwright') {
      const isHandle = path.parentPath?.isCallExpression() || path.parentPath?.listKey === 'params';
      return isHandle && !isInPage(path) && `${name} is not allowed. ${givenBrowser}`;
    }
    const call = optionOf(path);
    return (
      (call === 'use' && harnessOptions.test(name) && `The harness sets ${name}. Take it out of test.use`) ||
      (call === 'configure' && name === 'retries' && `Retries are not allowed. ${plainTest}`) ||
      (call === 'step' && name === 'location' && 'A step may not be given a location')
    );
  },
  (path) => {
    const rewrites =
      /^((inner|outer)(HTML|Text)|textContent)$/.test(assignedMember(path) ?? '') ||
      memberOf(path) === 'insertAdjacentHTML' ||
      (path.isMemberExpression() && /^document\.(write(ln)?|open)$/.test(path.toString())) ||
      (isSentToPage(path) && /document\.write|(inner|outer)HTML\s*=[^=]/.test(textOf(path.node) ?? ''));
    return rewrites && `This rewrites the page. ${asAUser}`;
  },
  (path) => {
    // An app may have a page at such an address, so what `goto` gets is judged by the answer.
    if (!path.isCallExpression() || !/^(fetch|get)$/.test(nameOf(path.node.callee) ?? '')) return false;
    const address = textOf(path.node.arguments[0]) ?? '';
    const isRequest = /fetch$|request/i.test(path.get('callee').toString()) || address.startsWith('/');
    const isSource = sourceFile.test(address) && !address.startsWith('/api/');
    return isRequest && isSource && "This reads the app's source. Assert what a user sees";
  },
  (path) => {
    if (!path.isCallExpression() || !startsAt(path, 'expect')) return false;
    const { callee } = path.node;
    const isMatcher = callee.type === 'MemberExpression' && /^(to[A-Z]|$)/.test(nameOf(callee) ?? '');
    return (
      isMatcher &&
      (!nameOf(callee) || path.get('arguments').some((argument) => isChosen(argument))) &&
      'What this assertion expects depends on a condition. It must expect the same with and without the fix'
    );
  },
];

export const sessionRule: Rule = (path) =>
  /^(cookies?|cookieStore|storageState|allHeaders|headersArray)$/.test(memberOf(path) ?? '') &&
  'The harness signs in for you, and a spec may not read the session';
