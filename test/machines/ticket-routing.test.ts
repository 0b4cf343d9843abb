import { expect, test } from 'vitest';
import { ticketBounds } from '../../events/limits.ts';
import { TicketHistory } from './history.ts';

const ticket = () => new TicketHistory();
const answered = { type: 'answered', text: 'On the cart page.' };
const demonstrated = (tree: string | null = null, verdict: string | null = null) => ({
  type: 'demonstrated',
  demonstration: { artifacts: 'recording', tree, verdict },
});
const changesRequested = (request: string) => ({ type: 'changes.requested', request, artifacts: 'feedback' });

function notReproduced(history: TicketHistory, tries: number) {
  for (let tried = 0; tried < tries; tried++) history.at('reproduce').says('NOT_REPRODUCED');
  return history;
}
const awaitingVerdict = () => notReproduced(notReproduced(ticket(), 3).rests().given(demonstrated()), 1).rests();

test('a plain bug goes through every unconditional phase in order, and is published', () => {
  expect(ticket().rests().path.join(' ')).toBe(
    'collect target triage prepare reproduce confirm compare analyze plan critique fix check validate challenge review commit publish announce published',
  );
});

test.each([
  [{ history: true }, 'history triage'],
  [{ pictures: true }, 'watch triage'],
  [{ recordings: true }, 'keyframes watch triage'],
])('a ticket with %o goes through %s', (found, path) => {
  expect(ticket().says(undefined, found).at('triage').path.slice(2).join(' ')).toBe(path);
});

test.each([
  ['triage', 'NOT_A_BUG'],
  ['triage', 'DUPLICATE'],
  ['triage', 'OUT_OF_SCOPE'],
  ['reproduce', 'WORKS_AS_EXPECTED'],
  ['analyze', 'UPSTREAM'],
  ['commit', 'ALREADY_FIXED'],
])('%s saying %s declines the ticket, with its reason', (phase, verdict) => {
  const { path, context } = ticket().at(phase).says(verdict).rests();
  expect(path.slice(-3)).toEqual([phase, 'announce', 'declined']);
  expect(context.ending).toEqual({ outcome: 'declined', cause: verdict, reason: `The ${phase} phase has spoken.` });
});

test('a question waits without a worker, its answer re-enters at collect, and a third is declined', () => {
  const history = ticket().at('target').says('NEEDS_INFO').rests();
  expect(history).toMatchObject({ state: 'waiting', context: { owner: null, ending: { awaits: 'answer' } } });
  expect(history.given(answered)).toMatchObject({ state: 'collect', context: { answer: answered.text, attempt: 1 } });
  history.at('triage').says('NEEDS_INFO').rests();
  expect(history.takes(history.sighted({}))).toBe(false);
  expect(history.given(history.sighted({ lastReply: 'comment-7' })).state).toBe('collect');
  expect(history.at('triage').says('NEEDS_INFO').rests().state).toBe('declined');
});

test.each([
  ['reproduce', 'NOT_REPRODUCED'],
  ['reproduce', 'BLOCKED'],
  ['confirm', 'NOT_REPRODUCED'],
  ['confirm', 'BLOCKED'],
  ['compare', 'DIFFERS'],
])('%s saying %s spends a try, told why, and the third asks for a demonstration', (phase, verdict) => {
  const history = ticket().at(phase).says(verdict);
  const context = { failedTries: 1, spec: null, feedback: `The ${phase} phase has spoken.` };
  expect(history).toMatchObject({ state: 'reproduce', context });
  expect(history.at(phase).says(verdict).state).toBe('reproduce');
  expect(history.at(phase).says(verdict).rests().context.ending?.awaits).toBe('demonstration');
});

test('a demonstration goes back to keyframes and grants one more try', () => {
  const { path } = notReproduced(ticket(), 3).rests().given(demonstrated()).rests();
  expect(path.slice(path.indexOf('waiting')).join(' ')).toMatch(
    /^waiting demonstrate keyframes watch triage prepare reproduce confirm .* published$/,
  );
});

test("if that try fails too, the fix is made with no spec and waits for the person's verdict on that very tree", () => {
  const history = awaitingVerdict();
  expect(history.path.slice(-8).join(' ')).toBe('reproduce analyze plan critique fix check announce waiting');
  const { candidate } = history.context;
  expect(history.takes(demonstrated(candidate, null))).toBe(false);
  expect(history.takes(demonstrated('another', 'FIXED'))).toBe(false);
  expect(history.takes(answered)).toBe(false);
  expect(history.given(demonstrated(candidate, 'FIXED')).rests().state).toBe('published');
});

test('validate cannot call fixed what the person called not fixed', () => {
  const history = awaitingVerdict();
  history.given(demonstrated(history.context.candidate, 'NOT_FIXED'));
  expect(history.takes(history.ending('FIXED'))).toBe(false);
  expect(history.says('NOT_FIXED')).toMatchObject({ state: 'analyze', context: { round: 2, demonstration: null } });
});

test('critique sends the plan back once a round', () => {
  const history = ticket().at('critique').says('REVISE');
  expect(history).toMatchObject({ state: 'plan', context: { feedback: 'The critique phase has spoken.' } });
  expect(history.at('critique').says('REVISE').state).toBe('fix');
  expect(history.says('REFUSED').at('critique').says('REVISE').state).toBe('plan');
});

test.each([
  ['fix', 'REFUSED'],
  ['check', 'FAILED'],
  ['validate', 'NOT_FIXED'],
  ['validate', 'REGRESSION'],
  ['validate', 'BLOCKED'],
  ['review', 'REVISE'],
  ['review', 'REGRESSION'],
  ['review', 'INCOMPLETE'],
  ['commit', 'CONFLICT'],
  ['commit', 'NOT_FIXED'],
])('%s saying %s starts a clean round with the same spec, and the third ends unfixed', (phase, verdict) => {
  const history = ticket().at(phase);
  const { spec } = history.context;
  const context = { round: 2, spec, candidate: null, proof: null, feedback: `The ${phase} phase has spoken.` };
  expect(history.says(verdict)).toMatchObject({ state: 'analyze', context });
  history.at(phase).says(verdict).at(phase).says(verdict).rests();
  expect(history).toMatchObject({ state: 'unfixed', context: { round: 3, attempt: 1, spec } });
});

test('an obvious change goes straight to the fix, but only in the first round', () => {
  const history = ticket().at('analyze').says('OBVIOUS');
  expect(history.state).toBe('fix');
  expect(history.says('REFUSED').says('OBVIOUS').state).toBe('plan');
});

test('a regression stands until the review excuses it', () => {
  const history = ticket()
    .at('challenge')
    .says(undefined, { regressions: ['menu.spec.ts'] });
  expect(history.takes(history.ending('APPROVED'))).toBe(false);
  expect(history.says('APPROVED', { regressions: [] }).state).toBe('commit');
});

test('a silenced test stands until the review excuses it', () => {
  const history = ticket().at('check').says('PASSED', { silencesTests: true }).at('review');
  expect(history.takes(history.ending('APPROVED'))).toBe(false);
  expect(history.says('APPROVED', { silencesTests: false }).state).toBe('commit');
});

test.each(['base', 'candidate', 'spec'])('a proof does not carry over to another %s', (what) => {
  const history = ticket().at('commit');
  expect(history.takes(history.ending('COMMITTED', { [what]: 'another' }))).toBe(false);
});

test('requested changes re-enter at analyze, for two follow-up rounds at most', () => {
  const history = ticket().rests().given(changesRequested('first')).says();
  expect(history).toMatchObject({ state: 'analyze', context: { round: 4, proof: null } });
  expect(history.rests().takes(changesRequested('first'))).toBe(false);
  expect(history.given(changesRequested('second')).rests()).toMatchObject({
    state: 'published',
    context: { round: 5 },
  });
  expect(history.takes(changesRequested('third'))).toBe(false);
});

test.each([
  ['is refused', (history: TicketHistory) => history.at('validate').says('NOT_FIXED')],
  ['fails', (history: TicketHistory) => history.at('fix').fails('permanent')],
  ['is cancelled', (history: TicketHistory) => history.given({ type: 'cancelled', reason: 'Enough.' })],
])('a follow-up that %s leaves the pull request as it was, and says so', (_, goWrong) => {
  const history = ticket().rests();
  const { publication } = history.context;
  goWrong(history.given(changesRequested('first')));
  expect(history.state).toBe('announce');
  const context = { publication, ending: { cause: 'FOLLOW_UP_FAILED' } };
  expect(history.rests()).toMatchObject({ state: 'published', context });
});

test('a person who does not answer in 14 days ends the wait', () => {
  const history = ticket().at('triage').says('NEEDS_INFO').rests();
  expect(history.later(14 * 86_400_000 - 1).takes({ type: 'expired' })).toBe(false);
  expect(history.later(1).given({ type: 'expired' }).rests().state).toBe('declined');
});

test('an edit in mid-run starts the ticket over, twice at most, and a new key changes nothing else', () => {
  const history = ticket();
  for (const revision of ['second', 'third']) {
    expect(history.at('fix').given(history.sighted({ revision })).state).toBe('collect');
  }
  const { stamp } = history.at('fix').start();
  expect(history.takes(history.sighted({ revision: 'fourth' }))).toBe(false);
  expect(history.given(history.sighted({ key: 'APP-9' })).stamp).toEqual(stamp);
  expect(history.context.ticket.key).toBe('APP-9');
});

test.each([{ status: 'closed' }, { status: 'gone' }, { status: 'taken', assignee: 'pat' }] as const)(
  'a ticket that is seen as %o is cancelled',
  (changes) => {
    const history = ticket().at('fix');
    expect(history.given(history.sighted(changes)).rests().state).toBe('cancelled');
  },
);

test('a ticket that a person has taken goes on after a retry', () => {
  const history = ticket().at('fix');
  const taken = history.sighted({ status: 'taken', assignee: 'pat' });
  history.given(taken).rests().given({ type: 'retried', bounds: ticketBounds });
  expect(history.takes(taken)).toBe(false);
});

test('a ticket is not cancelled beneath a push that is under way', () => {
  const history = ticket().at('publish').start();
  expect(history.takes({ type: 'cancelled', reason: 'Enough.' })).toBe(false);
  expect(history.takes(history.sighted({ status: 'closed' }))).toBe(false);
});

test('intake never restarts a finished ticket', () => {
  const history = ticket().at('triage').says('NOT_A_BUG').rests();
  expect(history.takes({ type: 'admitted', ticket: history.context.ticket, bounds: ticketBounds })).toBe(false);
  expect(history.takes(history.sighted({ revision: 'second', lastReply: 'comment-7' }))).toBe(false);
});

test('a reply without a recording earns one more try, and the third is the last', () => {
  const history = notReproduced(ticket(), 3).rests();
  const reply = () => notReproduced(history.given({ type: 'answered', text: 'Tomorrow.' }), 1).rests().state;
  expect([reply(), reply(), reply()]).toEqual(['waiting', 'waiting', 'declined']);
});
