// A scrolling list of which only the items in sight are elements, so that its cost does not grow with its length.

import { clamp, element, fill } from "./dom.js";

export const ITEM_HEIGHT = 28;
// Browsers limit the height of an element. Past this, a pixel of scrolling passes more than a pixel of items.
const TALLEST = 8e6;

export class Strip {
  /** `makeItems` is given the first place to draw and the one after the last. `heading` stays above the items. */
  constructor(panel, makeItems, heading) {
    Object.assign(this, { panel, makeItems, heading, length: 0, sheet: element("div.sheet") });
    fill(panel, [heading, this.sheet]);
    panel.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(panel);
  }

  resize(length) {
    this.length = length;
    this.sheet.style.height = `${Math.min(length * ITEM_HEIGHT, TALLEST)}px`;
  }

  height() {
    return this.panel.clientHeight - (this.heading?.offsetHeight ?? 0);
  }

  /** Pixels of items for each pixel of scrolling. */
  gearing() {
    const full = this.length * ITEM_HEIGHT;
    return full > TALLEST ? (full - this.height()) / (TALLEST - this.height()) : 1;
  }

  /** Scrolls no further than it must to show these items, or else the first of them. */
  reveal(first, last = first) {
    const highest = (first - 1) * ITEM_HEIGHT;
    const lowest = Math.min((last + 2) * ITEM_HEIGHT - this.height(), highest);
    this.panel.scrollTop = clamp(this.panel.scrollTop * this.gearing(), lowest, highest) / this.gearing();
    this.draw();
  }

  draw() {
    const { scrollTop } = this.panel;
    const top = scrollTop * this.gearing();
    const first = clamp(Math.floor(top / ITEM_HEIGHT), 0, this.length);
    const items = this.makeItems(first, clamp(Math.ceil((top + this.height()) / ITEM_HEIGHT), first, this.length));
    items.forEach((item, index) => {
      item.style.top = `${(first + index) * ITEM_HEIGHT - top + scrollTop}px`;
    });
    fill(this.sheet, items);
  }
}
