import { api } from './api.js';
import { field, h } from './dom.js';

function signInForm(title) {
  const problem = h('p', { role: 'alert' });
  async function onsubmit(event) {
    event.preventDefault();
    try {
      await api('session', Object.fromEntries(new FormData(event.target)));
      location.reload();
    } catch (error) {
      problem.textContent = error.message;
    }
  }
  return h(
    'form',
    { class: 'sign-in', onsubmit },
    h('h1', {}, title),
    field('Email', h('input', { name: 'email', type: 'email' })),
    field('Password', h('input', { name: 'password', type: 'password' })),
    h('button', {}, 'Sign in'),
    problem,
  );
}

/** Shows the page that the path's first part names, or the first page. A page is given the path's second part. */
export async function startApp(title, pages) {
  const user = await api('me').catch(() => null);
  if (!user) return document.body.append(signInForm(title));

  const [, name, id] = location.pathname.split('/');
  const page = pages.find(({ path }) => path === name) ?? pages[0];
  const links = pages.map(({ path, label }) => h('a', { href: `/${path}` }, label));
  const main = h('main');
  document.body.append(h('nav', {}, h('strong', {}, title), ...links, h('span', {}, user.name)), main);
  await page.show(main, id).catch((error) => main.append(h('p', { role: 'alert' }, error.message)));
}
