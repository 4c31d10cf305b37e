// Marks states and rows in the pictures that Graphviz drew, and shows one of them at a time.

import { Camera } from "./camera.js";
import { byId, element } from "./dom.js";
import { upwards } from "./machine.js";

const LABEL_MARGIN = 3;
const DARK_PANEL = [0x17, 0x1b, 0x21];

/** The colour with its lightness turned over, between the dark theme's panel and ink. */
function darkened(colour) {
  // A canvas turns any colour, "white" too, into hexadecimal.
  const pen = element("canvas").getContext("2d");
  pen.fillStyle = colour;
  const channels = pen.fillStyle.match(/\w\w/g).map((digits) => parseInt(digits, 16));
  const shift = 255 - Math.max(...channels) - Math.min(...channels);
  return `rgb(${channels.map((channel, index) => DARK_PANEL[index] + 0.9 * (channel + shift)).join(" ")})`;
}

/** Rules that give the picture's own colours a dark form. Any other rule overrides them. */
function darkStyle(svg) {
  const rules = ["fill", "stroke"].map((paint) => {
    const painted = svg.querySelectorAll(`[${paint}]:not([${paint}="none"], [${paint}="transparent"])`);
    const colours = new Set([...painted].map((shape) => shape.getAttribute(paint)));
    const rule = (colour) => `:where([data-theme=dark] [${paint}="${colour}"]) { ${paint}: ${darkened(colour)} }`;
    return [...colours].map(rule);
  });
  return element("style", rules);
}

/** An arrow may stand for several rows, and then its classes name them. */
function subjectsOf(shape, machine) {
  const found = [shape.id, ...shape.classList].map((name) => {
    const [, kind, id] = name.match(/^(state|row|member)-(\d+)/) ?? [];
    return { state: machine.states[id], row: machine.rows.get(Number(id)), member: machine.members[id - 1] }[kind];
  });
  return new Set(found.filter(Boolean));
}

/** Narrows the lines that overflow their boxes, as they do in a wider font than the one that Graphviz measured. */
function fitLabels(svg) {
  const overflows = [];
  for (const shape of svg.querySelectorAll(".node, .cluster")) {
    // A final state has two outlines, and the inner one comes first.
    const outline = shape.querySelector(":scope > :is(path, polygon, ellipse)")?.getBBox();
    for (const text of outline ? shape.querySelectorAll("text") : []) {
      const { x, width } = text.getBBox();
      const room = outline.x + outline.width - LABEL_MARGIN - x;
      if (room > 0 && room < width) overflows.push({ text, width, factor: room / width });
    }
  }
  // The label of an arrow has no box, so it goes by the lines that have one.
  const factor = overflows.map((each) => each.factor).sort((a, b) => a - b)[overflows.length >> 2];
  const beside = [...(factor ? svg.querySelectorAll(".edge text") : [])];
  for (const each of [...overflows, ...beside.map((text) => ({ text, width: text.getBBox().width, factor }))]) {
    each.text.setAttribute("textLength", each.width * each.factor);
    each.text.setAttribute("lengthAdjust", "spacingAndGlyphs");
  }
}

/** One machine's picture, and which of its shapes stand for what. */
class Picture {
  constructor(machine, template) {
    this.svg = document.adoptNode(template.content.querySelector("svg"));
    Object.assign(this, { shapes: new Map(), subjects: new Map(), marked: new Map() });
    for (const shape of this.svg.querySelectorAll("g[id]")) {
      for (const subject of subjectsOf(shape, machine)) {
        if (!this.subjects.has(shape)) this.subjects.set(shape, subject);
        this.shapes.set(subject, [...(this.shapes.get(subject) ?? []), shape]);
        shape.classList.add(subject.owner ? "is-row" : subject.count ? "is-member" : "is-state");
      }
    }
    document.head.append(darkStyle(this.svg));
    this.svg.setAttribute("aria-hidden", "true");
  }
}

export class Diagram {
  constructor(spec, choose, chooseMember) {
    Object.assign(this, { templates: document.querySelectorAll("template.picture"), pictures: new Map() });
    const { width, height } = this.pictureOf(spec.machines[0]).svg.viewBox.baseVal;
    this.isTall = height > 0.9 * width;
    const frame = byId("diagram");
    this.camera = new Camera(frame, (target) => {
      const shape = target.closest(".is-state, .is-row, .is-member");
      if (shape) (shape.matches(".is-member") ? chooseMember : choose)(this.picture.subjects.get(shape));
    });
    new ResizeObserver(() => this.fitLabelsOnce()).observe(frame);
  }

  pictureOf(machine) {
    if (!this.pictures.has(machine)) this.pictures.set(machine, new Picture(machine, this.templates[machine.id]));
    return this.pictures.get(machine);
  }

  show(machine) {
    if (this.picture === this.pictureOf(machine)) return;
    this.picture = this.pictureOf(machine);
    this.camera.load(this.picture.svg);
    this.fitLabelsOnce();
  }

  /** Text can be measured only while it is shown. */
  fitLabelsOnce() {
    if (this.picture.hasFittedLabels || this.camera.isHidden()) return;
    this.picture.hasFittedLabels = true;
    fitLabels(this.picture.svg);
  }

  /** Gives a class to exactly these states, rows or members. */
  mark(name, subjects) {
    const { marked } = this.picture;
    const shapes = new Set([...new Set(subjects)].flatMap((subject) => this.picture.shapes.get(subject) ?? []));
    for (const shape of marked.get(name) ?? []) {
      if (!shapes.has(shape)) shape.classList.remove(name);
    }
    for (const shape of shapes) shape.classList.toggle(name, true);
    marked.set(name, shapes);
  }

  /**
   * `--depth` and `--focus` leave states out, and then the nearest one that is drawn stands in. An owner may have none,
   * and then the route of the row that fired does, or its members.
   */
  reveal(state, row) {
    const { shapes } = this.picture;
    const [root, ...inner] = upwards(state).reverse();
    const drawn = [inner.findLast((each) => shapes.has(each)), row, ...state.machine.members];
    const nodes = drawn.filter((each) => shapes.has(each)).map((each) => {
      const own = shapes.get(each);
      return own.map((shape) => shape.closest(".route")).find(Boolean) ?? own[0];
    });
    this.camera.watch(nodes.length > 0 ? nodes : shapes.get(root));
  }
}
