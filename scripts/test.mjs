import { run } from './run.mjs';
import { setUp } from './setup.mjs';

setUp({ forTests: true });
process.exitCode = run([process.execPath, 'node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]);
