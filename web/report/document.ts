import { chartStyle } from './charts.ts';
import { html, Markup } from './markup.ts';
import { pageStyle } from './style.ts';

/** One file that loads nothing and runs nothing. */
export const toDocument = (title: string, body: Markup, moreStyle = '') =>
  html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title><style>${new Markup(pageStyle + chartStyle + moreStyle)}</style></head>
<body>${body}</body></html>
`.text;
