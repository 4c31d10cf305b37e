// Reads the recorded run. Steps hold only the cells that they changed, so a moment is rebuilt from a keyframe.

const PROBLEMS = new Set(["failed", "broken", "fault", "lost"]);

/** Puts the lines of an array or a struct as they are declared. */
function byOrder(a, b) {
  return a.order.map((place, depth) => place - (b.order[depth] ?? 0)).find(Boolean) ?? a.order.length - b.order.length;
}

class Run {
  constructor(data, machine) {
    Object.assign(this, data);
    this.machine = machine;
    this.length = this.steps.text.length;
    for (const note of this.notes) {
      note.state = machine.states[note.state];
      note.row = machine.rows.get(note.row);
    }
    this.stories = this.stories.map((ids) => {
      const notes = ids.map((id) => this.notes[id]);
      const problem = notes.find((note) => PROBLEMS.has(note.what) && !note.guest);
      return { notes, problem, fired: notes.find((note) => note.row && note.what === "fire") };
    });
    this.linesOf = new Map();
    for (const line of this.lines.sort(byOrder)) {
      if (!this.linesOf.has(line.of)) this.linesOf.set(line.of, []);
      this.linesOf.get(line.of).push(line);
    }
    this.index();
  }

  /** A keyframe is taken once there have been as many changes as it has cells, so keyframes never outweigh changes. */
  index() {
    const cells = new Uint32Array(this.cellCount);
    this.times = new Float64Array(this.length);
    this.starts = new Uint32Array(this.length + 1);
    this.keyframes = [{ step: 0, cells: cells.slice() }];
    for (let step = 0; step < this.length; step++) {
      this.times[step] = (this.times[step - 1] ?? 0) + this.steps.wait[step];
      this.starts[step + 1] = this.starts[step] + 2 * this.steps.changeCount[step];
      this.apply(cells, step, step + 1);
      if (this.starts[step + 1] - this.starts[this.keyframes.at(-1).step] >= 2 * Math.max(this.cellCount, 512)) {
        this.keyframes.push({ step: step + 1, cells: cells.slice() });
      }
    }
  }

  apply(cells, from, until) {
    const { changes } = this.steps;
    for (let at = this.starts[from]; at < this.starts[until]; at += 2) cells[changes[at]] = changes[at + 1];
  }

  story(step) {
    return this.stories[this.steps.story[step]];
  }

  /** What a list needs to know of a step. */
  summary(step) {
    const { text, outcome, line } = this.steps;
    const facts = { step, text: this.texts[text[step]], outcome: this.texts[outcome[step]], line: line[step] };
    return { ...facts, time: this.times[step], ...this.story(step) };
  }

  /** The summary, and the text of any cell before and after the step. */
  moment(step) {
    const keyframe = this.keyframes.findLast((each) => each.step <= step);
    const before = keyframe.cells.slice();
    this.apply(before, keyframe.step, step);
    const after = before.slice();
    this.apply(after, step, step + 1);
    const reader = (cells) => (cell) => this.texts[cells[cell]];
    return { ...this.summary(step), before: reader(before), after: reader(after) };
  }

  /** The active states that have no active child, given `before` or `after` of a moment. */
  leaves(read) {
    const active = this.machine.states.filter((state) => read(state.id) === "active");
    const parents = new Set(active.map((state) => state.parent));
    return active.filter((state) => !parents.has(state));
  }

  /** The steps whose story has this ("fired", "problem" or "all") and that mention these words. */
  select(feature, words = "") {
    const wanted = words.trim().toLowerCase();
    const mentions = (text) => text?.toLowerCase().includes(wanted);
    const inNote = ({ what, text, state, row }) =>
      what !== "skip" && [text, state?.name, row?.label, row?.text].some(mentions);
    const texts = wanted && this.texts.map(mentions);
    const notes = wanted && new Set(this.notes.filter(inNote));
    const stories = wanted && this.stories.map((story) => story.notes.some((note) => notes.has(note)));
    const { text, outcome, story } = this.steps;
    const found = [];
    for (let step = 0; step < this.length; step++) {
      const isMentioned = !wanted || texts[text[step]] || texts[outcome[step]] || stories[story[step]];
      if (isMentioned && (feature === "all" || this.story(step)[feature])) found.push(step);
    }
    return found;
  }

  /** How many notes of each kind the whole run has. */
  tally() {
    const counts = {};
    for (let step = 0; step < this.length; step++) {
      for (const { what, guest } of this.story(step).notes) counts[what] = (counts[what] ?? 0) + (guest ? 0 : 1);
    }
    return counts;
  }
}

/** How many of the sorted `steps` come before `step`. */
function countBefore(steps, step) {
  let low = 0;
  for (let high = steps.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (steps[middle] < step) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The one of the sorted `steps` that is `distance` of them away from `step`, or the last on the way. */
function stepAmong(steps, step, distance) {
  const place = distance > 0 ? countBefore(steps, step + 1) - 1 + distance : countBefore(steps, step) + distance;
  const found = steps[clamp(place, 0, steps.length - 1)];
  return (found - step) * distance > 0 ? found : step;
}
