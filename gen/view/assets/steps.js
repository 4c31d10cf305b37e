// The list of steps.

import { byId, element, titled } from "./dom.js";
import { countBefore, stepAmong } from "./run.js";
import { ITEM_HEIGHT, Strip } from "./strip.js";

/** The tone and the words of the chip that sums up a step. */
export function stepTag(run, { problem, fired, entered, outcome }) {
  if (problem) return { tone: "problem", text: problem.what };
  const whose = entered && entered.instance !== run.instances[0] ? `${entered.instance.name} ` : "";
  if (entered) return { tone: "good", text: `${whose}→ ${entered.state.name}` };
  return fired ? { tone: "fired", text: "fired" } : { tone: "", text: outcome };
}

export class StepList {
  constructor(run, goTo, jumpTo) {
    Object.assign(this, { run, panel: byId("steps"), listed: [] });
    this.strip = new Strip(this.panel, (first, end) => this.items(first, end));
    this.panel.addEventListener("click", (event) => {
      const item = event.target.closest(".step");
      if (item) jumpTo(Number(item.dataset.step));
    });
    this.panel.addEventListener("keydown", (event) => {
      const page = Math.floor(this.panel.clientHeight / ITEM_HEIGHT);
      const distance = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page }[event.key];
      if (distance) {
        event.preventDefault();
        goTo(stepAmong(this.listed, this.current, distance));
      }
    });
  }

  list(steps) {
    this.listed = steps;
    this.strip.resize(steps.length);
    byId("no-steps").hidden = steps.length > 0;
    this.strip.draw();
  }

  show(step) {
    this.current = step;
    this.strip.reveal(countBefore(this.listed, step));
  }

  items(first, end) {
    const steps = this.listed.slice(first, end);
    if (steps.includes(this.current)) this.panel.setAttribute("aria-activedescendant", `step-${this.current}`);
    else this.panel.removeAttribute("aria-activedescendant");
    return steps.map((step, index) => this.item(step, first + index));
  }

  item(step, place) {
    const summary = this.run.summary(step);
    const { tone, text } = stepTag(this.run, summary);
    const number = element("span.number", String(this.run.numberOf(step)));
    const tag = text && titled(element(`span.tag.${tone}`, text));
    const item = element("div.step", number, titled(element("code", summary.text)), tag);
    item.id = `step-${step}`;
    item.dataset.step = step;
    item.setAttribute("role", "option");
    item.setAttribute("aria-selected", step === this.current);
    item.setAttribute("aria-posinset", place + 1);
    item.setAttribute("aria-setsize", this.listed.length);
    return item;
  }
}
