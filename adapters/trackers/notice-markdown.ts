import { phrase, prose } from '../forges/markdown.ts';
import type { Notice } from './tracker.ts';

export const noticeMarkdown = ({ headline, sections, links }: Notice) =>
  `${[
    `### ${phrase(headline)}`,
    ...sections.map(({ title, text }) => `**${title}**\n\n${prose(text)}`),
    ...links.map(({ label, url }) => `${label}: ${url}`),
  ].join('\n\n')}\n`;

/** How a description shows the pictures that lie beside it. */
export const picturesBeside = '| Before | After |\n|---|---|\n| ![Before](before.png) | ![After](after.png) |';
