import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { searchCatalogue } from './catalogue.js';
import { orders } from './orders.js';
import { rooms } from './rooms.js';
import { signIn, userOf } from './sessions.js';

const resources = new Map([
  ['me', ({ user }) => user],
  ['rooms', () => rooms],
  ['catalogue', ({ query }) => searchCatalogue(query.get('q') ?? '')],
  ['orders', ({ id }) => (id ? orders.find((order) => order.id === id) : orders)],
]);

async function answer(request) {
  const url = new URL(request.url, 'http://localhost');
  const [, , name, id] = url.pathname.split('/');
  if (name === 'session' && request.method === 'POST') {
    const cookie = signIn(await json(request));
    return cookie ? [200, {}, { 'set-cookie': cookie }] : [401, { error: 'Wrong email or password.' }];
  }
  const user = userOf(request);
  if (!user) return [401, { error: 'Sign in first.' }];
  const body = await resources.get(name)?.({ user, id, query: url.searchParams });
  return body ? [200, body] : [404, { error: 'Not found.' }];
}

export const createApi = () =>
  createServer(async (request, response) => {
    const [status, body, headers] = await answer(request).catch(() => [400, { error: 'Bad request.' }]);
    response.writeHead(status, { 'content-type': 'application/json', 'cache-control': 'no-store', ...headers });
    response.end(JSON.stringify(body));
  });
