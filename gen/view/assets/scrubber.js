// The slider over the whole run, with marks where rows fired and where something went wrong, and the step's number.

import { byId, element, fill, showNumber } from "./dom.js";

const MOST_MARKS = 500;

export class Scrubber {
  constructor(player) {
    this.slider = byId("scrubber");
    this.number = byId("step-number");
    // A whole drag is one jump.
    this.slider.addEventListener("pointerdown", () => player.leaveTrail());
    this.slider.addEventListener("input", () => player.goTo(this.slider.valueAsNumber - 1));
    this.number.addEventListener("change", () => player.goToNamed(this.number.value || this.shown, true));
    this.number.addEventListener("blur", () => {
      this.number.value = this.shown;
    });
  }

  resize(run) {
    const last = run.numberOf(run.length - 1);
    this.slider.max = run.length;
    Object.assign(this.number, { min: run.numberOf(0), max: last });
    byId("step-count").textContent = `of ${showNumber(last)}`;
    document.body.style.setProperty("--digits", String(last).length);
  }

  /** `landmarks` has the steps to mark, by class. */
  mark(length, landmarks) {
    fill(byId("marks"), Object.entries(landmarks).map(([kind, steps]) => {
      const places = new Set(steps.map((step) => Math.round((MOST_MARKS * step) / Math.max(length - 1, 1))));
      return [...places].map((place) => {
        const mark = element(`i.${kind}`);
        mark.style.left = `${(100 * place) / MOST_MARKS}%`;
        return mark;
      });
    }));
  }

  /** A step that comes by itself leaves alone a number that is being typed. */
  show(moment, number, isUnasked) {
    this.shown = String(number);
    this.slider.value = moment.step + 1;
    if (!(isUnasked && document.activeElement === this.number)) this.number.value = number;
    this.slider.setAttribute("aria-valuetext", `${number}: ${moment.text}`);
  }
}
