// The browser runs this file as it is. Its own tsconfig.json checks it, which keeps the DOM's globals out of the server's code.
import morphdom from './morphdom.js';

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const page = byId('page');

function tell(/** @type {'offline' | 'reply'} */ where, /** @type {string} */ message) {
  const toast = byId(where);
  if (toast.textContent !== message) toast.textContent = message;
  toast.hidden = !message;
}

let fading = 0;
/** Long enough to be read slowly. */
function reply(/** @type {string} */ message) {
  tell('reply', message);
  clearTimeout(fading);
  fading = setTimeout(tell, 4000 + 60 * message.length, 'reply', '');
}

/** An answer that is half written outlasts a reload, and the slider taking its box away. */
function restoreDraft() {
  const box = document.querySelector('textarea');
  if (box && !box.value) box.value = sessionStorage.getItem(box.id) ?? '';
}

const relative = new Intl.RelativeTimeFormat('en', { style: 'narrow' });
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const units = /** @type {const} */ ([
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
]);

function ago(/** @type {number} */ at) {
  const seconds = Math.max((Date.now() - at) / 1000, 0);
  const [unit, size] = units.find(([, length]) => seconds >= length) ?? ['second', 1];
  return relative.format(-Math.floor(seconds / size), unit);
}

function showTimes(/** @type {ParentNode} */ root) {
  for (const time of root.querySelectorAll('time')) {
    const at = Date.parse(time.dateTime);
    time.title = absolute.format(at);
    const text = time.dataset.style === 'ago' ? ago(at) : time.title;
    if (time.textContent !== text) time.textContent = text;
  }
}

/** What the reader has opened, typed or is dragging stays as they have it. */
function mayUpdate(/** @type {HTMLElement} */ from, /** @type {HTMLElement} */ to) {
  if (from instanceof HTMLDetailsElement) to.toggleAttribute('open', from.open);
  if (from instanceof HTMLInputElement && from.type === 'search') return false;
  return !(from instanceof HTMLTextAreaElement || from.isEqualNode(to));
}

/** The slider is ahead of the address while it moves. */
let address = new URL(location.href);
address.searchParams.delete('token');
history.replaceState(null, '', address);

async function refresh() {
  const asked = address;
  const isSameAddress = asked.href === location.href;
  const response = await fetch(asked, { headers: isSameAddress ? { 'if-none-match': `${page.dataset.version}` } : {} });
  const text = await response.text();
  tell('offline', response.ok || response.status === 304 ? '' : text);
  const fresh = new DOMParser().parseFromString(response.ok ? text : '', 'text/html');
  const content = fresh.getElementById('page');
  if (!content) return;

  const slider = /** @type {HTMLInputElement | null} */ (document.getElementById('event'));
  const held = asked !== address && slider?.value;
  const focused = document.activeElement?.closest('[id]')?.id;
  showTimes(content);
  morphdom(page, content, { onBeforeElUpdated: mayUpdate });
  restoreDraft();
  document.title = fresh.title;
  if (slider && held) slider.value = held;
  // A card that moves to another lane loses the focus on its way.
  if (focused && document.activeElement === document.body) {
    document.getElementById(focused)?.querySelector('a')?.focus({ preventScroll: true });
  }
  if (!isSameAddress) history.replaceState(null, '', asked);
}

/** Requests take turns, and any number of calls during one lead to one more. */
let turns = Promise.resolve();
let isQueued = false;
function update() {
  if (isQueued) return turns;
  isQueued = true;
  turns = turns.then(() => {
    isQueued = false;
    return refresh().catch(() => tell('offline', 'The service does not answer, so this page may be out of date.'));
  });
  return turns;
}

document.addEventListener('input', ({ target }) => {
  if (target instanceof HTMLTextAreaElement) sessionStorage.setItem(target.id, target.value);
  if (!(target instanceof HTMLInputElement) || target.id !== 'event') return;
  address = new URL(address);
  if (target.value === target.max) address.searchParams.delete('event');
  else address.searchParams.set('event', target.value);
  update();
});

document.addEventListener('submit', async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method !== 'post') return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = 'true';
  tell('reply', '');
  const body = new URLSearchParams({ text: form.querySelector('textarea')?.value ?? '' });
  const answer = await fetch(form.action, { method: 'POST', body })
    .then((response) => response.text())
    .catch(() => 'The service did not answer, so that may not have been done.');
  reply(answer);
  await update();
  form.ariaBusy = null;
});

document.addEventListener('click', async ({ target }) => {
  const source = target instanceof HTMLElement && target.dataset.copy && document.querySelector(target.dataset.copy);
  if (!source) return;
  try {
    await navigator.clipboard.writeText(source.textContent);
    reply('Copied.');
  } catch {
    // Browsers give the clipboard only to pages on loopback or HTTPS.
    getSelection()?.selectAllChildren(source);
    reply('It is selected. Copy it with the keyboard.');
  }
});

// A player that has tried its last source does not say why it cannot play. The server does.
document.addEventListener(
  'error',
  async ({ target }) => {
    const response = target instanceof HTMLSourceElement && !target.nextSibling && (await fetch(target.src));
    if (response) reply(response.ok ? 'This browser cannot play that video.' : await response.text());
  },
  { capture: true },
);

for (const type of ['pointerdown', 'keydown']) document.addEventListener(type, () => tell('reply', ''));

// Back shows an earlier page as it was left, with the later search in its box.
addEventListener('pageshow', () =>
  /** @type {HTMLFormElement | null} */ (document.querySelector('form[role=search]'))?.reset(),
);

restoreDraft();
showTimes(page);
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, Number(page.dataset.pollMs)));
  if (document.hidden) continue;
  showTimes(page);
  await update();
}
