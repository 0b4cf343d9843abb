import { limits } from '../../events/limits.ts';
import { fenceFor } from '../text.ts';
import { isWebLink, linksIn } from '../tracker/links.ts';

/** A node of Atlassian Document Format. */
export interface AdfNode {
  type: string;
  text?: string;
  attrs?: Record<string, unknown>;
  marks?: AdfNode[];
  content?: AdfNode[];
}

/** What is found along the way while text is read. */
export interface Findings {
  links: string[];
  skipped: string[];
}

const nodesIn = (list: unknown): AdfNode[] => (Array.isArray(list) ? list.filter((node) => node?.type) : []);
const words = (value: unknown) => (typeof value === 'string' || typeof value === 'number' ? String(value) : '');
const hang = (prefix: string, text: string) => prefix + text.replaceAll('\n', `\n${' '.repeat(prefix.length)}`);
const quote = (text: string) => text.replace(/^/gm, '> ');

// Struck-out text changes the meaning, where colour and underlining do not.
const wrappers = new Map(Object.entries({ strong: '**', em: '*', strike: '~~' }));

function readText(node: AdfNode, findings: Findings) {
  const marks = nodesIn(node.marks);
  let text = words(node.text);
  // A link's label may be a shortened form of its address.
  if (!marks.some(({ type }) => type === 'link')) findings.links.push(...linksIn(text));
  for (const { type } of marks) {
    const wrapper = type === 'code' ? fenceFor(text, 1) : (wrappers.get(words(type)) ?? '');
    text = wrapper + text + wrapper;
  }
  return text;
}

function link(label: string, url: string, findings: Findings) {
  if (isWebLink(url)) findings.links.push(url);
  return label && label !== url ? `[${label}](${url})` : `<${url}>`;
}

function readContent(node: AdfNode, parts: string[], findings: Findings): string {
  const attribute = (name: string) => words(node.attrs?.[name]);
  const line = parts.join('');
  const blocks = parts.filter(Boolean).join('\n\n');
  switch (node.type) {
    case 'text':
      return readText(node, findings);
    case 'hardBreak':
      return '\n';
    case 'rule':
      return '---';
    case 'paragraph':
    case 'caption':
    case 'decisionItem':
      return line;
    case 'heading':
      return `${'#'.repeat(Number(/^[1-6]$/.exec(attribute('level')) ?? 1))} ${line}`;
    case 'codeBlock':
      return `${fenceFor(line, 3)}${attribute('language')}\n${line}\n${fenceFor(line, 3)}`;
    case 'blockquote':
      return quote(blocks);
    case 'panel':
      return quote(`(${attribute('panelType')}) ${blocks}`);
    case 'bulletList':
    case 'taskList':
    case 'decisionList':
      return parts.map((part) => hang('- ', part)).join('\n');
    case 'orderedList':
      return parts.map((part, index) => hang(`${(Number(attribute('order')) || 1) + index}. `, part)).join('\n');
    case 'taskItem':
      return `[${attribute('state') === 'DONE' ? 'x' : ' '}] ${line}`;
    case 'table':
      return parts.join('\n');
    case 'tableRow':
      return `| ${parts.map((cell) => cell.replaceAll('|', '\\|').replace(/\n+/g, '<br>')).join(' | ')} |`;
    case 'mention':
      return attribute('text') || `@${attribute('id')}`;
    case 'date':
      return new Date(Number(attribute('timestamp'))).toJSON()?.slice(0, 10) ?? attribute('timestamp');
    case 'media':
    case 'mediaInline':
      if (!attribute('url')) return `[attachment: ${attribute('alt') || 'unnamed'}]`;
      findings.skipped.push(`${attribute('url')}: pictures on other sites are not downloaded`);
      return `![${attribute('alt')}](${attribute('url')})`;
    default: {
      // Cards, statuses, emoji, expands, and whatever Atlassian adds next.
      const label = words(node.text) || attribute('text') || attribute('title') || attribute('shortName');
      const url = attribute('url') || words(Object(node.attrs?.data).url);
      const own = url ? link(label, url, findings) : label;
      if (!own && !node.content) findings.skipped.push(`a "${words(node.type)}" element: it holds no text`);
      return [own, blocks].filter(Boolean).join('\n\n');
    }
  }
}

function readNode(node: AdfNode, depth: number, findings: Findings): string {
  if (depth > limits.jiraNestingMax) {
    findings.skipped.push(`part of the text: it is nested more than ${limits.jiraNestingMax} deep`);
    return '…';
  }
  const parts = nodesIn(node.content).map((child) => readNode(child, depth + 1, findings));
  const text = readContent(node, parts, findings);
  const href = words(nodesIn(node.marks).find(({ type }) => type === 'link')?.attrs?.href);
  return href ? link(text, href, findings) : text;
}

/** ADF becomes Markdown. Wiki markup stays as it is: converters corrupt its addresses and code. */
export function readRichText(value: unknown, findings: Findings = { links: [], skipped: [] }) {
  if (typeof value !== 'string') return value ? readNode(value as AdfNode, 0, findings) : '';
  findings.links.push(...linksIn(value));
  return value.replace(/\r\n?/g, '\n');
}
