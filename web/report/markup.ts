import Mustache from 'mustache';

/** HTML that is safe as it stands. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Part = Markup | string | number | null | undefined | false | Part[];

function textOf(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(textOf).join('');
  return part || part === 0 ? Mustache.escape(String(part)) : '';
}

/** Everything put into the template stays text, unless it was itself made by `html`. */
export const html = (strings: TemplateStringsArray, ...parts: Part[]) =>
  new Markup(String.raw({ raw: strings }, ...parts.map(textOf)));

/** Text that was written for a terminal too: what it has in backticks is shown as code. */
export const sentences = (text: string) =>
  html`${text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}`;
