// Pans and zooms an SVG in its frame, by mouse, wheel, touch and keys.

import { clamp } from "./dom.js";

const MARGIN = 16;
const LARGEST_FIT = 1.5;
// Below this scale the smallest words are hard to read.
const SMALLEST_READABLE = 0.8;
const LARGEST_SCALE = 8;
const DRAG_THRESHOLD = 4;
const PAN_KEYS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

export class Camera {
  /** `onTap` is given the element under a press that did not become a drag. */
  constructor(frame, onTap) {
    this.frame = frame;
    /** How each picture was left. */
    this.poses = new Map();
    new ResizeObserver(() => this.reframe()).observe(frame);
    this.followPointers(onTap);
    frame.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    frame.addEventListener("keydown", (event) => {
      if (event.key in PAN_KEYS && !event.altKey && !event.metaKey) {
        event.preventDefault();
        this.pan(...PAN_KEYS[event.key]);
      }
    });
  }

  /** Puts a picture into the frame, as it was left. */
  load(svg) {
    const { content, scale, x, y, isFitted } = this;
    this.poses.set(this.svg, { content, scale, x, y, isFitted });
    const { width, height } = svg.viewBox.baseVal;
    Object.assign(this, { svg, watched: null }, this.poses.get(svg) ?? { content: { width, height }, scale: null });
    this.frame.replaceChildren(svg);
    this.reframe();
  }

  isHidden() {
    return this.frame.clientWidth === 0;
  }

  /** A picture opens whole if it can be read so. */
  open() {
    this.fit();
    if (this.scale < SMALLEST_READABLE) this.zoom(1 / this.scale);
  }

  reframe() {
    if (this.isHidden()) return;
    if (!this.scale) this.open();
    else if (this.isFitted) this.fit();
    else this.draw();
    this.watch(this.watched);
  }

  fittingScale() {
    const across = (this.frame.clientWidth - 2 * MARGIN) / this.content.width;
    return clamp(Math.min(across, (this.frame.clientHeight - 2 * MARGIN) / this.content.height), 1e-4, LARGEST_FIT);
  }

  fit() {
    if (this.isHidden()) return;
    this.scale = this.fittingScale();
    this.x = (this.frame.clientWidth - this.content.width * this.scale) / 2;
    this.y = (this.frame.clientHeight - this.content.height * this.scale) / 2;
    this.isFitted = true;
    this.draw();
  }

  /** Some of the picture always stays in the frame. */
  pan(right, down) {
    const kept = 3 * MARGIN;
    this.x = clamp(this.x + right, kept - this.content.width * this.scale, this.frame.clientWidth - kept);
    this.y = clamp(this.y + down, kept - this.content.height * this.scale, this.frame.clientHeight - kept);
    this.isFitted = false;
    this.watched = null;
    this.draw();
  }

  /** Keeps `point`, in the window's coordinates, where it is; by default, what is watched stays in sight. */
  zoom(factor, point) {
    if (this.isHidden()) return;
    const watched = point ? null : this.watched;
    const box = this.frame.getBoundingClientRect();
    const [x, y] = point ? [point.x - box.left, point.y - box.top] : [box.width / 2, box.height / 2];
    const scale = clamp(this.scale * factor, this.fittingScale() / 2, LARGEST_SCALE);
    const shift = 1 - scale / this.scale;
    this.scale = scale;
    this.pan((x - this.x) * shift, (y - this.y) * shift);
    this.watch(watched);
  }

  /** Keeps the first of these elements in sight until the user looks elsewhere, and the others if there is room. */
  watch(nodes) {
    this.watched = nodes;
    if (this.isHidden()) return;
    if (!this.scale) this.reframe();
    if (this.isFitted || !nodes) return;
    const frame = this.frame.getBoundingClientRect();
    const box = nodes.map((node) => node.getBoundingClientRect()).reduce((kept, more) => {
      const [left, top] = [Math.min(kept.left, more.left), Math.min(kept.top, more.top)];
      const [right, bottom] = [Math.max(kept.right, more.right), Math.max(kept.bottom, more.bottom)];
      const both = new DOMRect(left, top, right - left, bottom - top);
      return both.width <= frame.width - 2 * MARGIN && both.height <= frame.height - 2 * MARGIN ? both : kept;
    });
    // Of an element that is larger than the frame, the top left has its name.
    const shift = (start, size, frameStart, frameSize, offset, whole) => {
      const from = start - frameStart;
      if (from >= MARGIN && from + size <= frameSize - MARGIN) return 0;
      const centring = Math.max((frameSize - size) / 2, MARGIN) - from;
      const spare = frameSize - whole * this.scale;
      return (spare > 0 ? spare / 2 : clamp(offset + centring, spare - MARGIN, MARGIN)) - offset;
    };
    this.pan(
      shift(box.left, box.width, frame.left, frame.width, this.x, this.content.width),
      shift(box.top, box.height, frame.top, frame.height, this.y, this.content.height),
    );
    this.watched = nodes;
  }

  draw() {
    const box = [-this.x, -this.y, this.frame.clientWidth, this.frame.clientHeight];
    this.svg.setAttribute("viewBox", box.map((length) => length / this.scale).join(" "));
  }

  turnWheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad arrives as small turns with Ctrl held.
    this.zoom(Math.exp(-clamp(pixels * (event.ctrlKey ? 5 : 1), -150, 150) / 500), event);
  }

  followPointers(onTap) {
    const pointers = new Map();
    const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    let tapped = null;
    this.frame.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      tapped = pointers.size === 0 ? event.target : null;
      pointers.set(event.pointerId, event);
      this.frame.setPointerCapture(event.pointerId);
    });
    this.frame.addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId);
      if (!last || (tapped && distance(last, event) < DRAG_THRESHOLD)) return;
      tapped = null;
      pointers.set(event.pointerId, event);
      const other = [...pointers.values()].find((each) => each !== event);
      if (other) this.zoom(distance(event, other) / Math.max(distance(last, other), 1), other);
      else this.pan(event.x - last.x, event.y - last.y);
    });
    this.frame.addEventListener("pointerup", (event) => {
      if (pointers.delete(event.pointerId) && tapped) onTap(tapped);
    });
    this.frame.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
    // A click leaves the arrow keys to the timeline; only the keyboard gives them to the diagram.
    this.frame.addEventListener("mousedown", (event) => {
      event.preventDefault();
      document.activeElement?.blur();
    });
  }
}
