import { expect, test } from 'vitest';
import { findWrongPort } from '../../../service/doctor/wrong-port.ts';

const app = { name: 'shop', serve: 'npm run dev', services: ['postgres', { run: 'npm run api', port: 4000 }] };
const database = '[postgres] LOG:  listening on IPv4 address "127.0.0.1", port 5432\n[postgres] It listens.\n';
const api = `${database}[npm run api] Debugger on 127.0.0.1:9229\n[npm run api] It listens.\n`;

test("a server that is slow and silent is not blamed for its services' ports", () => {
  expect(findWrongPort(app, 20000, database)).toBeUndefined();
  expect(findWrongPort(app, 20000, `${api}Calls go to http://localhost:4000`)).toBeUndefined();
});

test('a wrong port is blamed on the program that has named it', () => {
  expect(findWrongPort(app, 20000, `${database}[npm run api] Up on port 3001`)).toBe(
    'The service `npm run api` says that it listens on 3001, and not on $PORT (4000).',
  );
  expect(findWrongPort(app, 20000, `${api}Local: http://localhost:5173/`)).toBe(
    'The server `npm run dev` says that it listens on 5173, and not on $PORT (20000).',
  );
});
