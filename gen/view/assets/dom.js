// Making elements. Strings only ever become text nodes, so nothing from a spec is read as markup.

export const byId = (id) => document.getElementById(id);

/** `kind` is a tag with classes, as in "span.tag.good". Children that are null, false or "" are left out. */
export function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".").filter(Boolean);
  const node = document.createElement(tag);
  if (classes.length > 0) node.className = classes.join(" ");
  return fill(node, children);
}

export function fill(node, children) {
  node.replaceChildren();
  for (const child of children.flat(2)) {
    if (child) node.append(child);
  }
  return node;
}

export function button(kind, onClick, ...children) {
  const node = element(`button.${kind}`, ...children);
  node.addEventListener("click", onClick);
  return node;
}

/** Like `fill`, but the keyboard's focus stays in the panel if its element is replaced. */
export function refill(node, children) {
  const buttons = () => [...node.querySelectorAll("button")];
  const focused = node.contains(document.activeElement) ? buttons().indexOf(document.activeElement) : -1;
  fill(node, children);
  if (focused >= 0) (buttons()[focused] ?? buttons().at(-1))?.focus({ preventScroll: true });
}

/** Like `refill`, but a child that would look the same stays, which spares the browser its layout. */
export function update(node, children) {
  const fresh = children.flat(2).filter(Boolean);
  if (fresh.length !== node.children.length || node.contains(document.activeElement)) refill(node, fresh);
  else {
    fresh.forEach((child, place) => {
      if (!child.isEqualNode(node.children[place])) node.children[place].replaceWith(child);
    });
  }
}

/** Scrolls only the panel; `scrollIntoView` would move the whole page in the narrow layout. */
export function reveal(panel, node) {
  const top = node.getBoundingClientRect().top - panel.getBoundingClientRect().top;
  const margin = 24;
  if (top < margin || top + node.offsetHeight > panel.clientHeight - margin) {
    panel.scrollTop += top - Math.max(0, (panel.clientHeight - node.offsetHeight) / 2);
  }
}

/** Gives an element that may be cut off its own text as a tooltip. */
export function titled(node) {
  node.title = node.textContent;
  return node;
}

export function edit(field) {
  field.focus();
  field.select();
}

export const clamp = (number, low, high) => Math.max(low, Math.min(high, number));
const numberFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 6 });
export const showNumber = (number) => numberFormat.format(number);
export const counted = (count, noun) => `${showNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
