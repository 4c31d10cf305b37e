// Holds the current step, and the controls that move it.

import { byId, clamp, counted, edit, showNumber } from "./dom.js";
import { countBefore, extend, stepAmong } from "./run.js";
import { Scrubber } from "./scrubber.js";
import { findSteps } from "./search.js";
import { StepList } from "./steps.js";

const PLAY_INTERVAL = 600;
// The address and the screen reader hear of a step once the user has stopped on it.
const SETTLE_DELAY = 250;

export class Player {
  /** `page` shows a moment, and has the instance that is shown. */
  constructor(run, page) {
    Object.assign(this, { run, page, known: 0, landmarks: { fired: [], problem: [] } });
    this.list = new StepList(run, (step) => this.goTo(step), (step) => this.jumpTo(step));
    this.scrubber = new Scrubber(this);
    for (const [id, key] of Object.entries({ first: "Home", previous: "k", next: "j", last: "End", play: " " })) {
      byId(id).addEventListener("click", this.shortcuts()[key]);
    }
    for (const id of ["filter", "search"]) byId(id).addEventListener("input", () => this.filter());
    byId("search").addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.cycle(this.list.listed);
    });
    byId("verdict").addEventListener("click", () => this.cycle(this.landmarks.problem));
    this.watchAddress();
    this.grow(run);
  }

  /** Takes in the steps that the run has gained, or another run. */
  grow(run) {
    const { landmarks, list } = this;
    const known = run === this.run ? this.known : 0;
    if (known === 0) for (const steps of [list.listed, ...Object.values(landmarks)]) steps.length = 0;
    this.run = list.run = run;
    for (const [feature, steps] of Object.entries(landmarks)) extend(steps, findSteps(run, { feature }, known));
    const found = findSteps(run, this.query(), known);
    extend(list.listed, found);
    if (known === 0 || found.length > 0) list.list(list.listed);
    this.known = run.length;
    this.scrubber.resize(run);
    this.showMarks();
    this.showVerdict();
  }

  showMarks() {
    this.scrubber.mark(this.run.length, this.landmarks);
  }

  /** Goes to the step that the address names, else to the first problem, else to the first with a story. */
  open() {
    const named = location.hash.match(/^#step=(.*)/);
    const { steps, stories } = this.run;
    if (named) this.goToNamed(named[1]);
    else this.goTo(this.landmarks.problem[0] ?? steps.story.findIndex((story) => stories[story].packed.length > 0));
  }

  /** Goes to the step that the user has written, or says that there is none. */
  goToNamed(text, isJump) {
    const [first, last] = [0, this.run.length - 1].map((step) => this.run.numberOf(step));
    const step = clamp(Math.round(Number(text)) || first, first, last) - first;
    if (isJump) this.jumpTo(step);
    else this.goTo(step);
    const notice = byId("notice");
    notice.hidden = Number(text) === first + step;
    const held = first > 1 ? `the page has ${showNumber(first)} to` : "the run has";
    notice.textContent = `There is no step ${text.slice(0, 20)}; ${held} ${showNumber(last)}`;
  }

  goTo(step, isUnasked) {
    this.step = clamp(step, 0, this.run.length - 1);
    const moment = this.run.moment(this.step);
    byId("notice").hidden = true;
    this.scrubber.show(moment, this.run.numberOf(this.step), isUnasked);
    this.list.show(this.step);
    this.page.showMoment(moment);
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.settle(moment), SETTLE_DELAY);
  }

  watchAddress() {
    addEventListener("popstate", () => this.open());
  }

  nameStep() {
    const hash = `#step=${this.step + 1}`;
    if (location.hash !== hash) history.replaceState(null, "", hash);
  }

  /** Lets the browser's Back return to the current step. */
  leaveTrail(next = this.step) {
    this.nameStep();
    history.pushState(null, "", `#step=${next + 1}`);
  }

  jumpTo(step) {
    if (step !== this.step) this.leaveTrail(step);
    this.goTo(step);
  }

  settle({ step, text, outcome, fired, problem, after }) {
    const { instance } = this.page;
    const leaves = after.leaves(instance).map((state) => state.name);
    this.nameStep();
    byId("announcer").textContent = [
      `Step ${this.run.numberOf(step)}: ${text}`,
      outcome,
      fired && `Fired ${fired.row.label ?? fired.row.text}`,
      problem && `${problem.what}: ${problem.text}`,
      `Active${instance.outer ? ` in ${instance.name}` : ""}: ${leaves.join(", ") || "nothing"}`,
    ].filter(Boolean).join(". ");
  }

  away(distance, steps = this.list.listed) {
    return stepAmong(steps, this.step, distance);
  }

  /** Goes to the next of these steps, and from the last to the first. */
  cycle(steps) {
    this.jumpTo(steps[countBefore(steps, this.step + 1)] ?? steps[0] ?? this.step);
  }

  query() {
    return { feature: byId("filter").value, words: byId("search").value, instance: this.page.instance };
  }

  filter() {
    const query = this.query();
    if (query.feature === "instance") this.page.picker.setFollowing(false);
    this.list.list(findSteps(this.run, query));
    this.list.show(this.step);
  }

  togglePlaying() {
    const isAtEnd = () => this.away(1) === this.step;
    if (this.playing) {
      clearInterval(this.playing);
      this.playing = null;
    } else {
      if (isAtEnd()) this.goTo(this.away(-Infinity));
      this.playing = setInterval(() => {
        this.goTo(this.away(1), true);
        if (isAtEnd()) this.togglePlaying();
      }, PLAY_INTERVAL);
    }
    byId("play").setAttribute("aria-pressed", Boolean(this.playing));
  }

  showVerdict() {
    const { met = 0, failed = 0, broken, fault, lost } = this.run.tally;
    const problems = [
      failed && `${showNumber(failed)} of ${counted(met + failed, "expectation")} failed`,
      broken && counted(broken, "broken invariant"),
      fault && counted(fault, "fault"),
      lost && `records lost in ${counted(lost, "place")}`,
    ].filter(Boolean).join(", ");
    const success = !problems && met > 0 ? `${counted(met, "expectation")} met` : "";
    for (const [id, text] of Object.entries({ verdict: problems, success })) {
      Object.assign(byId(id), { textContent: text, hidden: !text });
    }
  }

  shortcuts() {
    const { fired, problem } = this.landmarks;
    const step = (...way) => () => this.goTo(this.away(...way));
    const jump = (...way) => () => this.jumpTo(this.away(...way));
    return {
      ArrowLeft: step(-1),
      ArrowRight: step(1),
      k: step(-1),
      j: step(1),
      Home: jump(-Infinity),
      End: jump(Infinity),
      "[": step(-1, fired),
      "]": step(1, fired),
      p: jump(-1, problem),
      n: jump(1, problem),
      " ": () => this.togglePlaying(),
      g: () => edit(byId("step-number")),
      "/": () => edit(byId("search")),
    };
  }
}
