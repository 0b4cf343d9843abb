/** Any text as one token of a subject, or as part of an object's name. Different texts never share a token. */
export const token = (text: string) =>
  text.replace(/[^A-Za-z0-9_-]/gu, (character) => `=${Buffer.from(character).toString('hex')}`);

export const subjects = {
  events: 'issue-fixer.event.>',
  actor: (kind: string, id: string) => `issue-fixer.event.${kind}.${token(id)}`,
  work: 'issue-fixer.work.*',
  lane: (lane: number) => `issue-fixer.work.${lane}`,
  liveSteps: 'issue-fixer.live.>',
  liveStep: (id: string, step: number) => `issue-fixer.live.${token(id)}.${step}`,
  liveWorkers: 'issue-fixer.roll-call',
  configuration: 'issue-fixer.configuration',
  operator: (command: string) => `issue-fixer.op.${command}`,
};
