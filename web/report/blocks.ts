import type { Bar, Point, Tone } from './charts.ts';

export interface Card {
  title: string;
  badge: string;
  tone: Tone;
  text?: string;
  bars?: Bar[];
  facts: string[];
}

export interface Tile {
  label: string;
  value: string;
  detail: string;
  formula: string;
}

/** The report says everything once, in these. HTML and Markdown only differ in how they show them. */
export type Block =
  | { kind: 'prose' | 'placeholder' | 'finding' | 'note'; text: string }
  | { kind: 'cards'; cards: Card[] }
  | { kind: 'tiles'; tiles: Tile[] }
  | { kind: 'bars'; title: string; bars: Bar[] }
  | { kind: 'trends'; trends: { title: string; points: Point[] }[] }
  /** A cell's lines after the first are details. */
  | { kind: 'table'; head: string[]; rows: string[][][] };

export interface Page {
  title: string;
  subtitle: string;
  /** Why it is only a draft. */
  warning: string | null;
  /** The reader's first questions, as code answers them, with the section that says more. */
  answers: { section: string; question: string; answer: string }[];
  sections: { id: string; title: string; blocks: Block[] }[];
}

export const note = (text: string): Block => ({ kind: 'note', text });
export const finding = (text: string): Block => ({ kind: 'finding', text });
