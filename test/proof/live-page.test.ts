import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { agentOf } from './agent.ts';
import { makeProver, shop } from './support.ts';

const files = {
  ...shop(100, '<input type="file" aria-label="Rows"><script src="/cart.js"></script>'),
  'cart.js': `function pay() {
  total.append(' paid');
  console.log(receipt);
}
document.querySelector('button').onclick = pay;
document.querySelector('input').onchange = async (event) => total.append(await event.target.files[0].text());`,
};

test('browser keeps one page between calls, shows the working copy, and ends with the phase', async () => {
  const made = await makeProver(files);
  const started = vi.spyOn(made.sandbox, 'start');
  const agent = await agentOf(made);
  const total = "browser --raw eval 'total.textContent'";

  const opened = await agent('browser open /');
  expect(opened.output).toMatch(/^A new browser, on the unmodified code.*heading "Cart"/s);
  const pay = /button "Pay" \[ref=(\w+)\]/.exec(opened.output)[1];
  const clicked = await agent(`browser click ${pay}`);
  expect(clicked.output).toContain("getByRole('button', { name: 'Pay' }).click()");
  expect(clicked.output).toMatch(/ReferenceError: receipt is not defined\n {4}at pay \(cart.js:3:\d+\)\n$/);
  const uploaded = await agent(
    `printf ' rows' > /tmp/rows.csv; browser click input; browser upload /tmp/rows.csv; ${total}`,
  );
  expect(uploaded.output).toMatch(/"100 paid rows"\n$/);
  expect((await agent('browser screenshot --filename=/tmp/a.png && head -c 4 /tmp/a.png')).output).toMatch(/PNG$/);
  expect(await agent('browser click e999')).toMatchObject({ exitCode: 1, output: expect.stringContaining('e999') });

  const edited = await agent(`sed -i s/100/90/ index.html; browser reload; ${total}`);
  expect(edited.output).toMatch(/^A new browser, on the changed code.*"90"\n$/s);

  await agent.endPhase();
  const programs = await Promise.all(started.mock.results.map(({ value }) => value));
  const browsers = programs.filter((_, index) => started.mock.calls[index][0].command.join().includes('live-page'));
  expect(await Promise.all(browsers.map(({ exited }) => exited))).toEqual([null, null]);
});

test("browser has a spec's network rules, and explains bad input", async () => {
  const heard = vi.fn();
  const outside = createServer((_request, response) => response.end(heard()));
  await new Promise<void>((resolve) => outside.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void outside.close());
  const url = `http://127.0.0.1:${outside.address().port}/`;
  const agent = await agentOf(await makeProver(shop(100)));

  expect(await agent('browser')).toMatchObject({ exitCode: 0, output: expect.stringContaining('Usage') });
  expect((await agent('browser fly')).output).toContain('There is no command "fly"');
  expect((await agent('browser upload missing.csv')).output).toContain('missing.csv');
  expect((await agent('browser route "**" --body-file=a.txt')).output).toContain('not available');
  const fetched = await agent(`browser eval "() => fetch('${url}').catch(() => 'no way')"; browser goto ${url}`);
  expect(fetched.output).toMatch(/"no way".*### Stopped by Issue-Fixer.*is not the app's server/s);
  expect(heard).not.toHaveBeenCalled();
});
