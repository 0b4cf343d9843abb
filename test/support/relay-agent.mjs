// A `command` agent that asks the test what to do, so that a test scripts each phase in its own code.
import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { json, text } from 'node:stream/consumers';

const { ISSUE_FIXER_INPUT: input, ISSUE_FIXER_OUTPUT: output, ...env } = process.env;
const ask = (path, body) =>
  new Promise((resolve, reject) => {
    request(`http://127.0.0.1:${process.argv[2]}${path}`, { method: 'POST', agent: false }, (response) =>
      resolve(json(response)),
    )
      .on('error', reject)
      .end(JSON.stringify(body));
  });
const write = (folder, files = {}) => {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
};

const names = readdirSync(input, { recursive: true }).filter((name) => statSync(join(input, name)).isFile());
const isText = (name) => /\.(md|json|txt|patch|ts)$/.test(name);
const answer = await ask('/run', {
  phase: env.ISSUE_FIXER_PHASE,
  ticket: env.ISSUE_FIXER_TICKET,
  round: Number(env.ISSUE_FIXER_ROUND),
  prompt: await text(process.stdin),
  inputs: Object.fromEntries(names.map((name) => [name, isText(name) ? readFileSync(join(input, name), 'utf8') : ''])),
  env,
});

write('.', answer.edits);
write(output, answer.files);
if (answer.result) write(output, { 'result.json': JSON.stringify(answer.result) });
if (answer.usd) write(output, { 'cost.json': JSON.stringify({ usd: answer.usd }) });
if (answer.shell)
  await ask(`/printed/${answer.index}`, execSync(`(${answer.shell}) 2>&1 || true`, { encoding: 'utf8' }));
if (answer.marker !== false) console.log('PHASE_COMPLETE');
