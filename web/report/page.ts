import { type Section, sectionNames, sections } from '../../events/audit.ts';
import { missingSections, type Report } from '../../projections/audit/report.ts';
import { dateText } from '../../projections/kpi/figure.ts';
import type { Block, Page } from './blocks.ts';
import { followUpBlocks, followUpText, limitationBlocks, roadmapBlocks } from './judgements.ts';
import {
  appendixBlocks,
  deliveryBlocks,
  driftAnswers,
  qualityBlocks,
  speedBlocks,
  valueBlocks,
  worthText,
} from './measurements.ts';

export function pageOf(report: Report, repository: string): Page {
  const { findings, roadmap, prose } = report;
  const content: Record<Section, Block[]> = {
    'follow-up': followUpBlocks(findings),
    value: valueBlocks(findings),
    delivery: deliveryBlocks(findings),
    quality: qualityBlocks(findings),
    speed: speedBlocks(findings),
    limitations: limitationBlocks(findings),
    roadmap: roadmapBlocks(roadmap),
  };

  // Code's own answer stands before the model's words.
  function blocksOf(id: Section): Block[] {
    const written = prose[id];
    const words: Block =
      'text' in written
        ? { kind: 'prose', text: written.text }
        : { kind: 'placeholder', text: `This section has no text. ${written.missing}` };
    return content[id].toSpliced(content[id][0]?.kind === 'finding' ? 1 : 0, 0, words);
  }

  const missing = missingSections(report).length;
  const commentary = missing < sectionNames.length ? ', and a model wrote the commentary' : '';
  return {
    title: `Issue-Fixer audit ${findings.cycle}: ${repository}`,
    subtitle:
      `${dateText(findings.asOf)}. Code computed every figure and verdict${commentary}. Figures ` +
      "are for all time unless they say otherwise. Intervals are 95%, and each short code is the hash of a figure's formula.",
    warning:
      missing > 0
        ? `Draft, not published: ${missing} of ${sectionNames.length} sections ${missing > 1 ? 'have' : 'has'} no text, so this roadmap is not in force.`
        : null,
    answers: [
      { section: 'follow-up', question: sections['follow-up'], answer: followUpText(findings) },
      { section: 'value', question: sections.value, answer: worthText(findings.all) },
      { section: 'quality', question: 'Is it getting better?', answer: driftAnswers[findings.drift.label] },
      { section: 'roadmap', question: sections.roadmap, answer: roadmap[0]?.title ?? 'Nothing is proposed.' },
    ],
    sections: [
      ...sectionNames.map((id) => ({ id, title: sections[id], blocks: blocksOf(id) })),
      { id: 'figures', title: 'All figures', blocks: appendixBlocks(findings) },
    ],
  };
}
