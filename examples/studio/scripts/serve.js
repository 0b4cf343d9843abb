// Starts the API on a free port, and one app's Vite server in front of it.
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { createServer } from 'vite';
import { createApi } from '../server/api.js';

const api = createApi().listen(0, '127.0.0.1');
await once(api, 'listening');

const vite = await createServer({
  root: fileURLToPath(new URL(`../apps/${process.argv[2]}`, import.meta.url)),
  server: {
    host: '127.0.0.1',
    port: Number(process.env.PORT ?? 5173),
    strictPort: true,
    proxy: { '/api': `http://127.0.0.1:${api.address().port}` },
  },
});
await vite.listen();
vite.printUrls();
