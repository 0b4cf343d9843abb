// What a dev server's own client sends it, such as a request for a stack trace. None of it changes the app's data.

/** Of Next.js, Nuxt, webpack, Angular, Storybook and Vite. They may come after the app's base path. */
const devPaths =
  /\/(__nextjs|_next\/[\w-]*hmr|__nuxt_(devtools|error)|__webpack_hmr|sockjs-node|ng-cli-ws|storybook-server-channel|__open-in-editor|__vite)/;

/** Vite's socket is at the app's own path, so it is known by its messages. */
const viteMessage = /^\{"type":("ping"\}$|"custom","event":)/;

export const isDevRequest = (url: string) => devPaths.test(new URL(url).pathname);

export const isDevMessage = (socketUrl: string, payload: string) =>
  isDevRequest(socketUrl) || viteMessage.test(payload);
