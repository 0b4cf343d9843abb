import { api } from '@alder/shared/api';
import { h } from '@alder/shared/dom';
import { createView } from './view.js';

export async function showRooms(main, id) {
  const rooms = await api('rooms');
  const canvas = h('canvas', { width: 640, height: 420, role: 'img', 'aria-label': '3D view' });
  const view = createView(canvas);
  const list = h('ul', { 'aria-label': 'Furniture' });
  const tabs = rooms.map((room) => h('button', { onclick: () => open(room) }, room.name));

  function open(room) {
    history.replaceState(null, '', `/rooms/${room.id}`);
    for (const [index, tab] of tabs.entries()) tab.setAttribute('aria-pressed', rooms[index] === room);
    list.replaceChildren(
      ...room.pieces.map(({ name, colour }) =>
        h('li', {}, h('span', { class: 'swatch', style: `background: ${colour}` }), name),
      ),
    );
    view.show(room);
  }

  main.append(
    h('h1', {}, 'Rooms'),
    h('div', { class: 'buttons' }, ...tabs, h('button', { onclick: view.turn }, 'Turn')),
    h('div', { class: 'room' }, canvas, list),
  );
  open(rooms.find((room) => room.id === id) ?? rooms[0]);
}
