import type { Report } from '../../projections/audit/report.ts';
import { toHtml } from './html.ts';
import { toMarkdown } from './markdown.ts';
import { pageOf } from './page.ts';

export function renderReport(report: Report, repository: string) {
  const page = pageOf(report, repository);
  return { html: toHtml(page), md: toMarkdown(page) };
}
