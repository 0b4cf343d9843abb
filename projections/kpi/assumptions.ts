type Span = [low: number, high: number];

/** What the value of a fix rests on. None of it is measured. */
export interface Assumptions {
  /** A developer's time to fix one bug. */
  fixHours: Span;
  /** The time to review one pull request, whatever the verdict. */
  reviewHours: Span;
  /** The share of a fix that counts as saved where people had to edit it. */
  editedCredit: number;
  hourlyUsd: Span;
}

export const defaultAssumptions: Assumptions = {
  fixHours: [2, 4],
  reviewHours: [0.25, 0.5],
  editedCredit: 0.5,
  hourlyUsd: [30, 45],
};

export const assumptionsText = ({ fixHours, reviewHours, editedCredit, hourlyUsd }: Assumptions) =>
  `Assumed, not measured: a developer takes ${fixHours.join(' to ')} h to fix a bug and ${reviewHours.join(' to ')} h ` +
  `to review a pull request, rejected ones too; an edited fix counts ${Math.round(editedCredit * 100)}%, and a ` +
  `reverted or reopened one nothing; an hour costs $${hourlyUsd.join(' to $')}. Machines are not counted.`;
