// The slider over the whole run, with marks where rows fired and where something went wrong.

const MOST_MARKS = 500;

class Scrubber {
  /** `landmarks` has the steps to mark, by class. */
  constructor(run, landmarks, goTo) {
    this.fields = [byId("scrubber"), byId("step-number")];
    for (const field of this.fields) field.max = run.length;
    const [slider, number] = this.fields;
    slider.addEventListener("input", () => goTo(slider.valueAsNumber - 1));
    number.addEventListener("change", () => goTo(Math.round(number.valueAsNumber || slider.valueAsNumber) - 1));
    byId("step-count").textContent = `of ${showNumber(run.length)}`;
    document.body.style.setProperty("--digits", String(run.length).length);
    fill(byId("marks"), Object.entries(landmarks).map(([kind, steps]) => {
      const places = new Set(steps.map((step) => Math.round((MOST_MARKS * step) / Math.max(run.length - 1, 1))));
      return [...places].map((place) => {
        const mark = element(`i.${kind}`);
        mark.style.left = `${(100 * place) / MOST_MARKS}%`;
        return mark;
      });
    }));
  }

  show(moment) {
    for (const field of this.fields) field.value = moment.step + 1;
    this.fields[0].setAttribute("aria-valuetext", `${moment.step + 1}: ${moment.text}`);
  }
}
