import { join, resolve } from 'node:path';
import { here } from './cases.mjs';

export const trialFolder = resolve(process.env.TRIALS_FOLDER ?? '/tmp/issue-fixer-trials');
export const recordedFolder = resolve(process.env.TRIALS_RECORDED ?? here('recorded'));
export const controlSocket = join(trialFolder, 'control.sock');
