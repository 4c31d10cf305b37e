// The player of a running program: it stays at now until the reader pauses or goes to a step.

import { byId, reveal } from "./dom.js";
import { Player } from "./player.js";
import { anyLine } from "./search.js";

// Milliseconds between two drawings, and between two of the timeline's marks.
const DRAW_INTERVAL = 25;
const MARK_INTERVAL = 500;

export class Follower extends Player {
  open() {
    this.newest = this.run;
    this.drawnAt = 0;
    // Most steps of a game are ticks, and following the mover would flit between its instances.
    byId("filter").value = "fired";
    this.page.picker.setFollowing(false);
    byId("now").addEventListener("click", () => this.setFollowing(true));
    // A click is lost if its element is replaced before it ends.
    for (const id of ["steps-panel", "story-panel", "values-panel", "rows-panel", "sequence", "track"]) {
      byId(id)?.addEventListener("pointerdown", () => this.hold(true));
    }
    for (const type of ["pointerup", "pointercancel", "contextmenu", "change", "blur"]) {
      addEventListener(type, () => this.hold(false));
    }
    this.setFollowing(true);
  }

  hold(isHeld) {
    this.isHeld = isHeld;
    this.drawSoon();
  }

  /** `run` has the newest steps. */
  hear(run) {
    this.newest = run;
    this.drawSoon();
  }

  drawSoon() {
    this.drawing ??= setTimeout(() => requestAnimationFrame(() => {
      this.drawing = null;
      this.drawnAt = performance.now();
      if (!this.isHeld && this.newest.length > 0) this.draw();
    }), this.drawnAt + DRAW_INTERVAL - performance.now());
  }

  /** A paused page keeps the run that it has, however old that gets. */
  draw() {
    const { page } = this;
    if (this.isFollowing && this.run !== this.newest) this.told = null;
    page.showRun(this.isFollowing ? this.newest : this.run);
    if (!this.isFollowing) return;
    this.step = this.run.length - 1;
    page.now = this.run.moment(this.step);
    this.scrubber.show(page.now, this.run.numberOf(this.step), true);
    const step = this.lastNews();
    if (this.told?.step === step && this.told.instance === page.instance) page.showStanding();
    else this.tell(step);
    const listed = this.list.listed.at(-1);
    if (!this.told || listed !== this.list.current) this.list.show(listed);
    this.told = { step, instance: page.instance };
  }

  /** Opens the story on the row that it is told for. */
  tell(step) {
    const story = byId("story");
    this.page.showMoment(this.run.moment(step));
    const row = story.querySelector(this.page.instance.outer ? ".fired.current" : ".fired:not(:has(.whose))");
    if (row && !story.querySelector(".problem")) reveal(story.parentNode, row);
  }

  /** The last step that is worth telling, since the next tick would wipe it out before anyone had read it. */
  lastNews() {
    const { run, page, landmarks } = this;
    const concerns = (id, note) => id === page.instance.id && run.notes[note].what === "fire";
    const fired = landmarks.fired.findLast((step) => page.picker.isFollowing() || anyLine(run.story(step), concerns));
    const notable = Math.max(fired ?? -1, landmarks.problem.at(-1) ?? -1);
    // What an earlier life of the program did is no news of this one.
    let step = this.step;
    while (step > notable && !(step > 0 && run.times[step] < run.times[step - 1])) step--;
    return step >= 0 ? step : this.step;
  }

  setFollowing(isOn) {
    if (isOn === this.isFollowing) return;
    Object.assign(this, { isFollowing: isOn, told: null });
    byId("play").setAttribute("aria-pressed", isOn);
    byId("play").setAttribute("aria-label", "Follow the program");
    byId("now").disabled = isOn;
    byId("notice").hidden = true;
    this.showHeadings(isOn ? "Now" : "When paused", "What last happened");
    clearTimeout(this.settling);
    this.drawSoon();
  }

  showHeadings(values, story) {
    byId("values-heading").textContent = values;
    byId("story-heading").textContent = story;
  }

  goTo(step, isUnasked) {
    if (this.run.length === 0) return;
    this.setFollowing(false);
    this.page.now = null;
    this.showHeadings("After this step", "What happened");
    super.goTo(step, isUnasked);
  }

  filter() {
    super.filter();
    this.told = null;
    this.drawSoon();
  }

  togglePlaying() {
    this.setFollowing(!this.isFollowing);
  }

  showMarks() {
    this.marking ??= setTimeout(() => {
      this.marking = null;
      super.showMarks();
    }, MARK_INTERVAL);
  }

  // A step's number means nothing to a page that is loaded later, so the address has none.
  nameStep() {}

  watchAddress() {}

  leaveTrail() {}

  shortcuts() {
    return { ...super.shortcuts(), End: () => this.setFollowing(true) };
  }
}
