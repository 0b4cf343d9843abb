import { once } from 'node:events';
import { request } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { controlSocket, trialFolder } from './places.mjs';

const usage = `To answer a phase:
  phase.mjs ID prompt         Prints its prompt
  phase.mjs ID sh             Runs the Bash script on stdin in its sandbox, for at most nine minutes
  phase.mjs ID get PATH       Copies a file out of its sandbox, and prints where to
  phase.mjs ID done           Ends it

To lead a trial:
  phase.mjs next [SECONDS]    Waits for phases not printed before, and prints each one's id, ticket, phase and round
  phase.mjs waiting           Prints all phases that wait
  phase.mjs report [CASE...]  Prints the outcomes, and runs the independent specs on each published fix
  phase.mjs base [CASE...]    Runs the independent specs on the unfixed code`;

async function call(command, values) {
  const sent = request({ socketPath: controlSocket, method: 'POST', agent: false });
  sent.end(JSON.stringify({ command, ...values }));
  const [response] = await once(sent, 'response').catch(() => {
    throw new Error(`No trial is running in ${trialFolder}. It has ended, or run.mjs has yet to start it.`);
  });
  const { value, error } = await json(response);
  if (error) throw new Error(error);
  return value;
}

async function main([first, ...rest]) {
  if (first === 'report' || first === 'base') return (await import('./report.mjs'))[first](rest);
  if (first === 'next' || first === 'waiting') {
    if (!/^\d*$/.test(rest[0] ?? '')) throw new Error(usage);
    for (const line of await call(first, { seconds: Number(rest[0] ?? 0) })) console.log(line);
    return;
  }
  const [command, path] = rest;
  if (command === 'sh') {
    const { status, printed } = await call('sh', { id: first, script: await text(process.stdin) });
    process.stdout.write(printed, 'base64');
    process.exitCode = status;
  } else if (command === 'prompt' || command === 'done' || (command === 'get' && path)) {
    console.log(await call(command, { id: first, path }));
  } else throw new Error(usage);
}

await main(process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
