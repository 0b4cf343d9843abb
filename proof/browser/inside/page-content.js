// Each function is sent to the page as text, so it may use nothing outside itself. See page-content.d.ts.

export function markNamed(elements, name) {
  const key = Symbol.for('issue-fixer.names');
  for (const element of elements) element[key] = [...(element[key] ?? []), name];
}

export async function measureInk(canvas, base64) {
  const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
  // The outermost pixels are its border.
  const [width, height] = [picture.width - 8, picture.height - 8];
  if (width < 1 || height < 1) return;
  const pen = new OffscreenCanvas(width, height).getContext('2d');
  pen.drawImage(picture, -4, -4);
  function countInk() {
    const counts = new Map();
    for (const colour of new Uint32Array(pen.getImageData(0, 0, width, height).data.buffer)) {
      if (colour !== 0) counts.set(colour, (counts.get(colour) ?? 0) + 1);
    }
    const sizes = [...counts.values()];
    return sizes.reduce((a, b) => a + b, 0) - sizes.reduce((a, b) => Math.max(a, b), 0);
  }
  const ink = countInk();

  // A dialog above the canvas is in the screenshot too, with its shadow.
  const [box, samples, shadow] = [canvas.getBoundingClientRect(), 16, 40];
  const along = (start, size) =>
    Array.from({ length: samples }, (_, index) => start + (size * (index + 0.5)) / samples);
  const stacks = along(box.x, box.width).flatMap((x) =>
    along(box.y, box.height).map((y) => canvas.getRootNode().elementsFromPoint(x, y)),
  );
  const above = stacks.flatMap((stack) =>
    stack.slice(
      0,
      stack.findIndex((each) => each.contains(canvas)),
    ),
  );
  for (const cover of new Set(above)) {
    if (getComputedStyle(cover).backgroundColor === 'rgba(0, 0, 0, 0)') continue;
    const over = cover.getBoundingClientRect();
    pen.clearRect(
      ...[over.x - box.x - shadow, over.y - box.y - shadow, over.width + 2 * shadow, over.height + 2 * shadow].map(
        Math.round,
      ),
    );
  }
  canvas[Symbol.for('issue-fixer.ink')] = { ink, ownInk: countInk() };
}

export function readContent({ itemsMax, charsMax }) {
  const controls = 'a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=tab]';
  const rows = 'li, tr, article, [role=row], [role=listitem], [role=option]';
  const dialogs = 'dialog, [role=dialog], [role=tooltip], [role=menu], [aria-modal=true], [popover]';
  const waits = '[role=progressbar]:not([aria-valuenow]), progress:not([value])';
  const devTools =
    'nextjs-portal, vite-error-overlay, astro-dev-toolbar, #nuxt-devtools-container, [id^=__vue-devtools]';
  const mains = 'main, [role=main]';
  const alertWords = /\b(alert|error|danger|warning|banner|toast|snackbar|notification|notice)s?\b/;
  const overlayWords = /\b(modal|dialog|overlay|backdrop|popup|popover|tooltip)\b/;
  const busyWords = /\b(spinner|spin|loader|loading|skeleton)\b/;
  const busyText = /^(loading|please wait)\b.{0,30}$/i;
  const iconPixelsMax = 48;
  const items = [];
  const boxes = [];
  const floating = [];
  let hasMain = document.querySelector(mains) !== null;
  let serial = 0;

  /** Its id and classes as words, without those such as `has-error` that tell of something within it. */
  const wordsOf = (element) =>
    [element.id, element.getAttribute('data-testid') ?? '', ...element.classList]
      .map((name) =>
        String(name)
          .replace(/(?<=[a-z])(?=[A-Z])|_/g, '-')
          .toLowerCase(),
      )
      .filter((name) => !/\b(has|no|with|boundary|provider)\b|:|-open$/.test(name))
      .join(' ');

  const isOnPage = (box) => box.width > 1 && box.height > 1 && box.right + scrollX > 0 && box.bottom + scrollY > 0;
  const childrenOf = (node) =>
    node.assignedNodes?.().length ? node.assignedNodes() : (node.shadowRoot ?? node).childNodes;

  const hidesPage = (element, style, box) =>
    /^(fixed|absolute)$/.test(style.position) &&
    style.backgroundColor.startsWith('rgb(') &&
    box.width * box.height > 0.8 * innerWidth * innerHeight &&
    document.elementFromPoint(innerWidth / 2, innerHeight / 2) === element;

  function add(kind, text, { state, box, drawn }) {
    const shown = text.replace(/\s+/g, ' ').trim().slice(0, charsMax);
    if (items.length >= itemsMax || (kind === 'text' && !shown)) return;
    items.push({
      ...state,
      kind,
      text: shown,
      ...drawn,
      busy: state.busy || (kind === 'text' && busyText.test(shown)),
    });
    boxes.push(box);
  }

  function stateIn(element, outer) {
    const isFrame = element.matches(`body, ${mains}`) || element.querySelector(mains) !== null;
    const words = isFrame ? '' : wordsOf(element);
    // Wrappers such as `spin-container` have these words too, and hold whole pages.
    const isCalled = (pattern, lengthMax) => pattern.test(words) && element.textContent.trim().length <= lengthMax;
    const isTwin = (other) => other?.localName === element.localName && other.className === element.className;
    const repeats =
      element.classList.length > 0 && [element.previousElementSibling, element.nextElementSibling].some(isTwin);
    return {
      path: `${outer.path}>${element.localName}`,
      parent: outer.id,
      id: isFrame ? -1 : serial++,
      namedBy: [...outer.namedBy, ...(element[Symbol.for('issue-fixer.names')] ?? [])],
      heading: outer.heading || element.matches('h1, h2, h3, [role=heading]'),
      inMain: outer.inMain || element.matches(mains),
      inRow: outer.inRow || repeats || element.matches(rows),
      alert: outer.alert || element.matches('[role=alert], [role=alertdialog]') || isCalled(alertWords, 400),
      overlay: outer.overlay || element.matches(dialogs) || overlayWords.test(words),
      busy: outer.busy || element.matches(waits) || isCalled(busyWords, 40),
    };
  }

  function addControl(element, place) {
    const { ariaLabel, labels, placeholder, textContent, title, name, type, value } = element;
    const caption = /^(submit|button|reset)$/.test(type) && value;
    const own = element.localName === 'select' ? '' : textContent;
    add(
      'control',
      String(own || ariaLabel || labels?.[0]?.textContent || placeholder || caption || title || name || ''),
      place,
    );
    const showsResult = (element.readOnly || element.disabled) && !/^(password|checkbox|radio)$/.test(type);
    if (showsResult && value && !caption) add('text', String(value), place);
  }

  /** Adds an element that counts as one thing, and says whether it is one. */
  function addWhole(element, place) {
    const { localName: tag } = element;
    const isLarge = Math.min(place.box.width, place.box.height) > iconPixelsMax;
    if (element.matches(controls)) addControl(element, place);
    else if (tag === 'img' && element.naturalWidth > 0)
      add('image', element.alt || element.src.split('/').at(-1).slice(0, 60), place);
    else if (tag === 'video' || tag === 'embed' || tag === 'object') add('image', tag, place);
    else if (tag === 'canvas' || tag === 'svg') {
      const shapes = element.querySelectorAll('path, rect, circle, ellipse, line, polyline, polygon, image, use, text');
      const drawn = tag === 'svg' ? { ink: shapes.length } : element[Symbol.for('issue-fixer.ink')];
      if (drawn?.ink > 0 && (isLarge || tag === 'canvas')) add('drawing', tag, { ...place, drawn });
      return tag === 'canvas';
    } else return false;
    return true;
  }

  /** Text is gathered line by line: that of an inline element joins the line of the block around it. */
  function visit(element, outer, outerLine) {
    const style = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    const isClipped = style.overflow !== 'visible' && (box.width <= 1 || box.height <= 1) && element !== document.body;
    hasMain ||= element.matches(mains);
    if (style.display === 'none' || style.opacity === '0' || isClipped || element.matches(devTools)) return;
    const state = stateIn(element, outer);
    const { id, ...described } = state;
    const isShown = style.visibility === 'visible';
    const first = items.length;
    if (!(isShown && isOnPage(box) && addWhole(element, { state: described, box }))) {
      const isMarked = ['alert', 'overlay', 'busy'].some((flag) => state[flag] !== outer[flag]);
      const joins =
        outerLine && /^(inline|contents)$/.test(style.display) && !isMarked && !(element instanceof SVGElement);
      const line = joins ? outerLine : { text: '', namedBy: [], box };
      const hasInk = !/^rgba\(.*, 0\)$/.test(style.color) || style.backgroundClip === 'text';
      const isFolded = element.localName === 'details' && !element.open;
      for (const child of isFolded ? element.querySelectorAll(':scope > summary') : childrenOf(element)) {
        if (child instanceof Element) visit(child, state, line);
        else if (child instanceof Text && isShown && hasInk) gather(child, state, line);
      }
      if (!joins)
        add('text', line.text, { state: { ...described, namedBy: [...new Set(line.namedBy)] }, box: line.box });
      const isBareSpinner = state.busy && !outer.busy && items.length === first && isShown && isOnPage(box);
      if (isBareSpinner) add('image', 'a spinner', { state: described, box });
    }
    if (items.length === first && hidesPage(element, style, box))
      add('image', 'a blank cover', { state: { ...described, busy: true }, box });
    if (style.position === 'fixed') floating.push({ box, first, end: items.length });
  }

  function gather(node, state, line) {
    if (!node.data.trim()) {
      line.text += ' ';
      return;
    }
    const range = document.createRange();
    range.selectNode(node);
    const box = range.getBoundingClientRect();
    if (!isOnPage(box)) return;
    Object.assign(line, { text: line.text + node.data, namedBy: [...line.namedBy, ...state.namedBy], box });
  }

  const none = { heading: false, inMain: false, inRow: false, alert: false, overlay: false, busy: false };
  const root = document.body ?? document.documentElement;
  if (root) visit(root, { ...none, path: '', id: -1, namedBy: [] });

  // What is fixed above other content is an overlay, whatever it is called.
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  for (const { box, first, end } of floating) {
    const covers = boxes.some((other, index) => (index < first || index >= end) && overlap(box, other));
    if (covers) for (const item of items.slice(first, end)) item.overlay = true;
  }

  const countRules = (sheet) => {
    try {
      return sheet.cssRules.length;
    } catch {
      return 1; // Another origin's.
    }
  };
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets].filter(({ disabled }) => !disabled);
  return { items, hasMain, styleRules: sheets.reduce((sum, sheet) => sum + countRules(sheet), 0) };
}

export function readNotices() {
  const marked = '[role=status], [role=alert], [aria-live], output';
  const words = /toast|snack|notif|notice|flash|alert/i;
  const floats = (element) => {
    if (getComputedStyle(element).position !== 'fixed') return false;
    const { width, height } = element.getBoundingClientRect();
    return width * height < (innerWidth * innerHeight) / 8 && !element.querySelector('input, select, textarea');
  };
  const within = (root) =>
    [...root.querySelectorAll('*')].flatMap((each) => (each.shadowRoot ? [each, ...within(each.shadowRoot)] : each));
  return within(document)
    .filter((each) => each.matches(marked) || words.test(each.id + each.getAttribute('class')) || floats(each))
    .filter((each) => each.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
    .map((each) => each.textContent.trim())
    .filter((text) => text && !/^(loading|please wait)\b|(\.\.\.|…)$/i.test(text));
}

export function finishFadingIn(withinMs) {
  const endsSoon = ({ playState, effect, currentTime }) =>
    playState === 'running' && effect?.getComputedTiming().endTime - currentTime <= withinMs;
  const brief = document.getAnimations().filter(endsSoon);
  return Promise.allSettled(brief.map(({ finished }) => finished)).then(() => {});
}

export function readShownText() {
  const textIn = (root) =>
    [...root.querySelectorAll('*')].flatMap((each) => [
      // biome-ignore lint/performance/useDomNodeTextContent: scripts and hidden text are not in a picture
      each.parentNode === root ? (each.innerText ?? '') : '',
      each.matches('input:not([type=hidden], [type=password]), textarea') ? each.value : '',
      ...(each.shadowRoot ? textIn(each.shadowRoot) : []),
    ]);
  return textIn(document).filter(Boolean).join('\n');
}
