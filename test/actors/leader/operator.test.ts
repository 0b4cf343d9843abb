import { expect, test } from 'vitest';
import { hour } from '../../simulation/scenario.ts';
import { orderOf, outcomesOf, quirky, runsOf, worldWith } from '../../simulation/story.ts';

test('failed tickets are retried in their original order', async () => {
  const tickets = [3, 1, 3].map((priority) => ({ priority, ...quirky('target', 'permanent', 3) }));
  const world = await worldWith({ tickets: [...tickets, quirky('triage', 'NOT_A_BUG')] }).play();
  expect(await world.operator.retryFailed()).toBe('Queued again: WEB-2, WEB-1, WEB-3.');
  expect(orderOf(await world.play(), 'publish')).toEqual([2, 1, 3]);
});

test('a pause lets the running phase end and starts no other', async () => {
  const world = await worldWith({ tickets: [quirky('fix', 'times out', 1)] }).wait();
  await world.operator.pause();
  expect(runsOf(await world.wait(hour), 'fix')).toHaveLength(1);
  await world.operator.resume();
  expect(outcomesOf(await world.wait())).toEqual(['published']);
});

test('a command that cannot be followed says why, and changes nothing', async () => {
  const { operator, log } = await worldWith({ tickets: [{}, quirky('fix', 'times out')] }).wait();
  const end = log.entries.length;
  await expect(operator.cancel('web-1')).rejects.toThrow('WEB-1 is published: it is too late to cancel it.');
  await expect(operator.retry('WEB-2')).rejects.toThrow('WEB-2 is at fix: only a ticket with an outcome');
  await expect(operator.answer('WEB-2', 'Here.')).rejects.toThrow('it is not waiting for an answer');
  await expect(operator.answer('WEB-2', ' ')).rejects.toThrow('The answer is empty.');
  await expect(operator.retry('WEB-9')).rejects.toThrow('There is no ticket "WEB-9".');
  expect(log.entries).toHaveLength(end);
});
