/** Makes an element. `on…` properties are listeners, and the others are attributes. */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

export const field = (label, input) => h('label', {}, label, input);

export const row = (cells, tag = 'td') => h('tr', {}, ...cells.map((cell) => h(tag, {}, cell)));
