import { expect, test } from 'vitest';
import { slotsMachine } from '../../machines/slots.ts';
import { History } from './history.ts';

const leased = (ticket: string) => ({ type: 'leased', ticket });
const opened = { type: 'opened', size: 2 };

test('a slot has one ticket, and a ticket one slot', () => {
  const history = new History(slotsMachine).given(opened, leased('a'));
  expect([leased('a'), leased('b'), leased('c')].map((event) => history.takes(event))).toEqual([false, true, false]);
  expect(history.given({ type: 'returned', ticket: 'a' }, leased('c')).context.slots).toEqual(['c', 'b']);
});

test('a start after a kill frees every slot', () => {
  expect(new History(slotsMachine).given(opened, leased('a'), opened).context.slots).toEqual([null, null]);
});
