import { writeFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { agentOf } from './agent.ts';
import { makeProver, shortenSeries, specOf, totalIsRight } from './support.ts';

const password = 'correct horse/battery';

/** Its sessions live in memory, so each server needs its own sign-in. It is careless with every secret. */
const app = (total: number) => ({
  'serve.mjs': `import { randomUUID } from 'node:crypto';
    import { createServer } from 'node:http';
    import { text } from 'node:stream/consumers';
    const [cookie, token] = ['cookie-' + randomUUID(), 'token-' + randomUUID()];
    let given;
    createServer(async (request, response) => {
      response.setHeader('content-type', 'text/html');
      if (request.method === 'POST') {
        given = new URLSearchParams(await text(request)).get('password');
        if (given !== ${JSON.stringify(password)}) return response.end('Wrong');
        response.setHeader('set-cookie', 'sid=' + cookie + '; HttpOnly');
        return response.end('<script>sessionStorage.auth = JSON.stringify({ token: "' + token + '" })</script>Welcome');
      }
      if (request.headers.cookie !== 'sid=' + cookie) return response.end('<form method="post"><input name="password"></form>');
      console.log(cookie, given);
      response.end('<h1>pat@example.test</h1><p id="total">${total}</p>' + (request.url === '/debug' ? cookie : '') +
        '<script>console.log("seen", ' + JSON.stringify(cookie + ' ' + given) + ', sessionStorage.auth)</script>');
    }).listen(process.env.PORT);`,
});

const script = `import { expect, type Page } from '@playwright/test';
export default async function ({ page }: { page: Page }) {
  await page.goto('/');
  await page.getByRole('textbox').fill(process.env.QA_PASSWORD!);
  await page.keyboard.press('Enter');
  await page.getByText(/Welcome|Wrong/).waitFor();
  expect(await page.innerText('body'), 'signed in with ' + process.env.QA_PASSWORD).toBe('Welcome');
}`;

async function makeSignedIn(given: string) {
  const made = await makeProver(app(100));
  const signIn = { script: made.user.beside('sign-in.ts'), env: { QA_EMAIL: 'pat@example.test', QA_PASSWORD: given } };
  writeFileSync(signIn.script, script);
  Object.assign(made.runContext.app, { signIn });
  return made;
}

const textOf = ([name, content]) =>
  name.endsWith('.zip') ? Buffer.concat(Object.values(unzipSync(content))) : content;
const everythingIn = ({ files, ...rest }) => JSON.stringify(rest) + Object.entries(files).map(textOf).join();

test('each server is signed in to afresh, and no password, cookie or token comes out', async () => {
  shortenSeries();
  const { confirm, validate } = await makeSignedIn(password);
  const spec = specOf({
    expected: `console.log(btoa(await page.evaluate('JSON.parse(sessionStorage.auth).token'))); ${totalIsRight}`,
  });
  const confirmation = await confirm(spec);
  const validation = await validate(spec, confirmation, app(90));
  expect(validation.verdict, validation.reason).toBe('FIXED');
  expect(Object.keys(validation.files)).toEqual(expect.arrayContaining(['after.png', 'after-trace.zip']));
  for (const finding of [confirmation, validation]) {
    expect(everythingIn(finding)).toContain('seen [hidden] [hidden] {"token":"[hidden]"}');
    expect(everythingIn(finding)).not.toMatch(/cookie-|token-|horse|dG9rZW4t/);
  }
});

test('pictures are withheld if the page shows a secret, even for one step', async () => {
  shortenSeries();
  const { confirm } = await makeSignedIn(password);
  const confirmation = await confirm(
    specOf({ before: "await page.goto('/debug');", expected: `await page.goto('/'); ${totalIsRight}` }),
  );
  expect(confirmation.verdict).toBe('REPRODUCED');
  expect(Object.keys(confirmation.files)).toEqual(['report.txt']);
  expect(everythingIn(confirmation)).not.toContain('cookie-');
});

test('the live page is signed in, and gives away no secret in its output, files or pictures', async () => {
  const agent = await agentOf(await makeSignedIn(password));
  const { output } = await agent(`
    browser open; browser console; browser sessionstorage-list; browser request 1; browser response-body 1
    browser eval '() => console.log(sessionStorage.late = "token-1234567890-abcdefghijk".split("").reverse().join(""))'
    browser screenshot; browser cookie-list; browser eval document.cookie; browser state-save; browser run-code 1
    browser goto /debug; browser screenshot; browser screenshot --filename /tmp/mine.png; browser click h1
    cd "$(dirname "$(command -v browser)")/.."; ls /tmp/*.png *.png; cat browser-*.yml browser-*.log`);
  expect(output).toContain('heading "pat@example.test"');
  expect(output).toContain('seen [hidden] [hidden] {"token":"[hidden]"}');
  expect(output.match(/session may not be read|There is no command|picture is withheld|^\S+\.png$/gm)).toEqual([
    ...Array(2).fill('session may not be read'),
    ...Array(2).fill('There is no command'),
    ...Array(2).fill('picture is withheld'),
    expect.stringMatching(/^browser-page/),
  ]);
  expect(output).not.toMatch(/(cookie|token)-[\da-f]{8}-|horse|-nekot/);
});

test('a sign-in that fails blocks the proof and fails the probe, without showing the password', async () => {
  const { confirm, prover, runContext } = await makeSignedIn('an old password');
  const blocked = await confirm(specOf());
  expect(blocked).toMatchObject({ verdict: 'BLOCKED', reason: expect.stringContaining('signed in with [hidden]') });
  expect(everythingIn(blocked)).not.toContain('old password');
  await expect(prover.probe(runContext)).rejects.toThrow(/sign-in script .* failed/);
});
