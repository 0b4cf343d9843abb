import { isOwn } from './inside/traffic.ts';

/** Those of Playwright's commands that an agent has. The others run code outside the page, or manage browsers. */
const groups = {
  Go: 'open goto reload go-back go-forward close',
  Look: 'snapshot find screenshot generate-locator eval console',
  Act: 'click dblclick fill type press select check uncheck hover drag drop upload dialog-accept dialog-dismiss',
  'Keys and mouse': 'keydown keyup mousemove mousedown mouseup mousewheel',
  Tabs: 'tab-list tab-new tab-select tab-close',
  Conditions: 'resize set-color-scheme set-reduced-motion set-forced-colors set-contrast set-media network-state-set',
  Network: 'requests request request-headers request-body response-headers response-body route route-list unroute',
  Storage: ['cookie', 'localstorage', 'sessionstorage']
    .flatMap((store) => ['list', 'get', 'set', 'delete', 'clear'].map((verb) => `${store}-${verb}`))
    .join(' '),
};
const commands = Object.values(groups).join(' ').split(' ');

export const usage = [
  'Usage: browser COMMAND [ARGUMENT...]',
  'Begin with `browser open [--base] [PATH]`. `browser COMMAND --help` explains one command.',
  ...Object.entries(groups).map(([title, names]) => `${title}: ${names}`),
].join('\n');

/** These name another browser, or a file or server that is not the agent's. */
const refusedOption = /^--?(s|session|filename|path|body-file|upstream|isolated-context)(=|$)/;
const readsCookies = /\b(cookies?|cookieStore)\b/;

/** Why the command is not run, if it is not. */
export function findRefusal([name = '', ...rest]: string[], isSignedIn: boolean) {
  if (!commands.includes(name)) return `There is no command "${name}". For anything else, write a spec.\n${usage}`;
  const option = rest.find((each) => refusedOption.test(each) || (name === 'open' && /^-(?!-(raw|json)$)/.test(each)));
  if (option) return `The option ${option} is not available. For anything else, write a spec.`;
  if (isSignedIn && (/^cookie-(list|get)$/.test(name) || (name === 'eval' && readsCookies.test(rest.join(' '))))) {
    return 'The harness signs in for you, and the session may not be read.';
  }
  return undefined;
}

/** The app's port differs for each server, so addresses are given as paths. */
export function toAddress(path: string, origin: string) {
  const url = URL.parse(path, origin)?.href;
  if (url && isOwn(url, origin)) return url;
  throw new Error(`${path} is not the app's server. Open the app by a relative path, such as /cart.`);
}
