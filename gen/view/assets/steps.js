// The list of steps. Only those in sight are elements, so its cost does not grow with the run.

const STEP_HEIGHT = 28;
// Browsers limit the height of an element. Past this, a pixel of scrolling passes more than a pixel of steps.
const TALLEST_LIST = 8e6;

function stepTag({ problem, fired, notes, outcome }) {
  if (problem) return element("span.tag.problem", problem.what);
  const entered = notes.findLast((note) => note.state && (note.what === "enter" || note.what === "wake"));
  if (entered) return element("span.tag.good", `→ ${entered.state.name}`);
  return fired ? element("span.tag.fired", "fired") : outcome && element("span.tag", outcome);
}

class StepList {
  constructor(run, goTo) {
    this.run = run;
    this.panel = byId("steps");
    this.sheet = this.panel.appendChild(element("div"));
    this.listed = [];
    this.panel.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.panel);
    this.panel.addEventListener("click", (event) => {
      const item = event.target.closest(".step");
      if (item) goTo(Number(item.dataset.step));
    });
    this.panel.addEventListener("keydown", (event) => {
      const page = Math.floor(this.panel.clientHeight / STEP_HEIGHT);
      const distance = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page }[event.key];
      if (distance) {
        event.preventDefault();
        goTo(stepAmong(this.listed, this.current, distance));
      }
    });
  }

  list(steps) {
    this.listed = steps;
    this.sheet.style.height = `${Math.min(steps.length * STEP_HEIGHT, TALLEST_LIST)}px`;
    byId("no-steps").hidden = steps.length > 0;
  }

  /** Pixels of steps for each pixel of scrolling. */
  gearing() {
    const [full, view] = [this.listed.length * STEP_HEIGHT, this.panel.clientHeight];
    return full > TALLEST_LIST ? (full - view) / (TALLEST_LIST - view) : 1;
  }

  show(step) {
    this.current = step;
    const top = countBefore(this.listed, step) * STEP_HEIGHT;
    const lowest = top + 2 * STEP_HEIGHT - this.panel.clientHeight;
    this.panel.scrollTop = clamp(this.panel.scrollTop * this.gearing(), lowest, top - STEP_HEIGHT) / this.gearing();
    this.draw();
  }

  draw() {
    const { scrollTop, clientHeight } = this.panel;
    const top = scrollTop * this.gearing();
    const first = Math.max(Math.floor(top / STEP_HEIGHT) - 4, 0);
    const items = this.listed.slice(first, first + Math.ceil(clientHeight / STEP_HEIGHT) + 9).map((step, index) => {
      const item = this.item(step, first + index);
      item.style.top = `${(first + index) * STEP_HEIGHT - top + scrollTop}px`;
      return item;
    });
    fill(this.sheet, items);
    if (byId(`step-${this.current}`)) this.panel.setAttribute("aria-activedescendant", `step-${this.current}`);
    else this.panel.removeAttribute("aria-activedescendant");
  }

  item(step, place) {
    const summary = this.run.summary(step);
    const number = element("span.number", String(step + 1));
    const item = element("div.step", number, element("code", summary.text), stepTag(summary));
    item.id = `step-${step}`;
    item.dataset.step = step;
    item.setAttribute("role", "option");
    item.setAttribute("aria-selected", step === this.current);
    item.setAttribute("aria-posinset", place + 1);
    item.setAttribute("aria-setsize", this.listed.length);
    return item;
  }
}
