// Holds the current step, and the controls that move it.

const PLAY_INTERVAL = 600;
// The address and the screen reader hear of a step once the user has stopped on it.
const SETTLE_DELAY = 250;

class Player {
  constructor(run, onMoment) {
    this.run = run;
    this.onMoment = onMoment;
    this.landmarks = { fired: run.select("fired"), problem: run.select("problem") };
    this.list = new StepList(run, (step) => this.goTo(step));
    this.list.list(run.select("all"));
    this.scrubber = new Scrubber(run, this.landmarks, (step) => this.goTo(step));
    for (const [id, distance] of Object.entries({ first: -Infinity, previous: -1, next: 1, last: Infinity })) {
      byId(id).addEventListener("click", () => this.move(distance));
    }
    byId("play").addEventListener("click", () => this.togglePlaying());
    for (const id of ["filter", "search"]) byId(id).addEventListener("input", () => this.filter());
    byId("search").addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.cycle(this.list.listed);
    });
    addEventListener("hashchange", () => this.open());
    this.showVerdict();
  }

  /** Goes to the step that the address names, else to the first problem, else to the first with a story. */
  open() {
    const named = location.hash.match(/^#step=(\d+)$/);
    const eventful = this.run.steps.story.findIndex((story) => this.run.stories[story].notes.length > 0);
    this.goTo(named ? named[1] - 1 : this.landmarks.problem[0] ?? eventful);
  }

  goTo(step) {
    this.step = clamp(step, 0, this.run.length - 1);
    const moment = this.run.moment(this.step);
    this.scrubber.show(moment);
    this.list.show(this.step);
    this.onMoment(moment);
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.settle(moment), SETTLE_DELAY);
  }

  settle({ step, text, outcome, fired, problem, after }) {
    history.replaceState(null, "", `#step=${step + 1}`);
    byId("announcer").textContent = [
      `Step ${step + 1}: ${text}`,
      outcome,
      fired && `Fired ${fired.row.label ?? fired.row.text}`,
      problem && `${problem.what}: ${problem.text}`,
      `Active: ${this.run.leaves(after).map((state) => state.name).join(", ") || "nothing"}`,
    ].filter(Boolean).join(". ");
  }

  move(distance, steps = this.list.listed) {
    this.goTo(stepAmong(steps, this.step, distance));
  }

  /** Goes to the next of these steps, and from the last to the first. */
  cycle(steps) {
    this.goTo(steps[countBefore(steps, this.step + 1)] ?? steps[0] ?? this.step);
  }

  filter() {
    this.list.list(this.run.select(byId("filter").value, byId("search").value));
    this.list.show(this.step);
  }

  togglePlaying() {
    const isAtEnd = () => stepAmong(this.list.listed, this.step, 1) === this.step;
    if (this.playing) {
      clearInterval(this.playing);
      this.playing = null;
    } else {
      if (isAtEnd()) this.move(-Infinity);
      this.playing = setInterval(() => {
        this.move(1);
        if (isAtEnd()) this.togglePlaying();
      }, PLAY_INTERVAL);
    }
    byId("play").setAttribute("aria-pressed", Boolean(this.playing));
  }

  showVerdict() {
    const { met = 0, failed = 0, fault, lost } = this.run.tally();
    const problems = [
      failed && `${showNumber(failed)} of ${counted(met + failed, "expectation")} failed`,
      fault && counted(fault, "fault"),
      lost && `records lost in ${counted(lost, "place")}`,
    ].filter(Boolean);
    const verdict = byId("verdict");
    if (problems.length > 0) {
      verdict.textContent = problems.join(", ");
      verdict.title = "Go to the next problem (N)";
      verdict.classList.add("problem");
      verdict.hidden = false;
      verdict.addEventListener("click", () => this.cycle(this.landmarks.problem));
    } else if (met > 0) {
      verdict.replaceWith(element("span.tag.good", `${counted(met, "expectation")} met`));
    }
  }

  shortcuts() {
    const { fired, problem } = this.landmarks;
    return {
      ArrowLeft: () => this.move(-1),
      ArrowRight: () => this.move(1),
      k: () => this.move(-1),
      j: () => this.move(1),
      Home: () => this.move(-Infinity),
      End: () => this.move(Infinity),
      "[": () => this.move(-1, fired),
      "]": () => this.move(1, fired),
      p: () => this.move(-1, problem),
      n: () => this.move(1, problem),
      " ": () => this.togglePlaying(),
      g: () => edit(byId("step-number")),
      "/": () => edit(byId("search")),
    };
  }
}
