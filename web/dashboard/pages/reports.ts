import { dateText } from '../../../projections/kpi/figure.ts';
import { html } from '../../report/markup.ts';
import { badge, empty } from './parts.ts';

interface ListedReport {
  href: string;
  title: string;
  status: string;
  remark: string;
  at: number;
}

const line = ({ href, title, status, remark, at }: ListedReport) =>
  html`<li><a href="${href}"><span class="what"><b>${title}</b></span>${badge(status)}<span class="why">${remark}</span><span class="when">${dateText(at)}</span></a>
<a class="download" href="${href}?download" download aria-label="Download ${title}">Download</a></li>`;

export const reportList = (reports: ListedReport[], otherwise: string) =>
  reports.length > 0 ? html`<ul class="rows reports">${reports.map(line)}</ul>` : empty(otherwise);
