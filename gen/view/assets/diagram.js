// Marks states and rows in the picture that Graphviz drew.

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
    const [, kind, id] = name.match(/^(state|row)-(\d+)/) ?? [];
    return kind === "state" ? machine.states[id] : machine.rows.get(Number(id));
  });
  return new Set(found.filter(Boolean));
}

class Diagram {
  constructor(machine, choose) {
    const frame = byId("diagram");
    this.shapes = new Map();
    this.marked = new Map();
    const subjects = new Map();
    for (const shape of frame.querySelectorAll("g[id]")) {
      for (const subject of subjectsOf(shape, machine)) {
        if (!subjects.has(shape)) subjects.set(shape, subject);
        this.shapes.set(subject, [...(this.shapes.get(subject) ?? []), shape]);
        shape.classList.add(subject.owner ? "is-row" : "is-state");
      }
    }
    document.head.append(darkStyle(frame));
    frame.querySelector("svg").setAttribute("aria-hidden", "true");
    this.camera = new Camera(frame, (target) => {
      const subject = subjects.get(target.closest(".is-state, .is-row"));
      if (subject) choose(subject);
    });
  }

  /** Gives a class to exactly these states or rows. */
  mark(name, subjects) {
    const shapes = new Set(subjects.flatMap((subject) => this.shapes.get(subject) ?? []));
    for (const shape of this.marked.get(name) ?? []) {
      if (!shapes.has(shape)) shape.classList.remove(name);
    }
    for (const shape of shapes) shape.classList.toggle(name, true);
    this.marked.set(name, shapes);
  }

  /** `--depth` and `--focus` leave states out, and then the nearest one that is drawn stands in. */
  reveal(state) {
    const drawn = upwards(state).find((each) => this.shapes.has(each));
    if (drawn) this.camera.reveal(this.shapes.get(drawn)[0]);
  }
}
