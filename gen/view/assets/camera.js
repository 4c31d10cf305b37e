// Pans and zooms an SVG in its frame, by mouse, wheel, touch and keys.

const MARGIN = 16;
const LARGEST_FIT = 1.5;
const LARGEST_SCALE = 8;
const DRAG_THRESHOLD = 4;
const PAN_KEYS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

class Camera {
  /** `onTap` is given the element under a press that did not become a drag. */
  constructor(frame, onTap) {
    this.frame = frame;
    this.svg = frame.querySelector("svg");
    const { width, height } = this.svg.viewBox.baseVal;
    this.content = { width, height };
    this.fit();
    new ResizeObserver(() => (this.isFitted ? this.fit() : this.draw())).observe(frame);
    this.followPointers(onTap);
    frame.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    frame.addEventListener("keydown", (event) => {
      if (event.key in PAN_KEYS && !event.altKey && !event.metaKey) {
        event.preventDefault();
        this.pan(...PAN_KEYS[event.key]);
      }
    });
  }

  fittingScale() {
    const across = (this.frame.clientWidth - 2 * MARGIN) / this.content.width;
    return clamp(Math.min(across, (this.frame.clientHeight - 2 * MARGIN) / this.content.height), 1e-4, LARGEST_FIT);
  }

  fit() {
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
    this.draw();
  }

  /** Keeps `point`, in the window's coordinates, where it is; by default the middle of the frame. */
  zoom(factor, point) {
    const box = this.frame.getBoundingClientRect();
    const [x, y] = point ? [point.x - box.left, point.y - box.top] : [box.width / 2, box.height / 2];
    const scale = clamp(this.scale * factor, this.fittingScale() / 2, LARGEST_SCALE);
    const shift = 1 - scale / this.scale;
    this.scale = scale;
    this.pan((x - this.x) * shift, (y - this.y) * shift);
  }

  /** Brings an element to the middle if its own middle is out of sight. */
  reveal(node) {
    if (this.isFitted) return;
    const [box, frame] = [node, this.frame].map((each) => each.getBoundingClientRect());
    const right = frame.left + frame.width / 2 - (box.left + box.width / 2);
    const down = frame.top + frame.height / 2 - (box.top + box.height / 2);
    if (Math.abs(right) > frame.width / 2 - MARGIN || Math.abs(down) > frame.height / 2 - MARGIN) this.pan(right, down);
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
