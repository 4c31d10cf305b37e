// Holds the run, which arrives in batches of steps. A step has only the cells that it changed, so a moment is rebuilt
// from a keyframe.

import { clamp } from "./dom.js";
import { leavesOf } from "./machine.js";

export const PROBLEMS = new Set(["failed", "broken", "fault", "lost"]);
export const isEntry = (note) => note.what === "enter" || note.what === "wake";

/** Puts the lines of an array or a struct as they are declared. */
function byOrder(a, b) {
  return a.order.map((place, depth) => place - (b.order[depth] ?? 0)).find(Boolean) ?? a.order.length - b.order.length;
}

/** Spread arguments would overflow the stack. */
export function extend(list, more) {
  for (const item of more) list.push(item);
}

/** The cells after some step, as text. */
class Cells {
  constructor(texts, places) {
    Object.assign(this, { texts, places });
  }

  text(cell) {
    return this.texts[this.places[cell]];
  }

  /** `condition` is "active" or "suspended". */
  states({ machine, base }, condition) {
    return machine.states.filter((state) => state.parent && this.text(base + state.id) === condition);
  }

  /** Empty while its host is not active. */
  result({ machine, base }) {
    return this.text(base + machine.result.offset);
  }

  leaves(instance) {
    return leavesOf(this.states(instance, "active"));
  }
}

export class Run {
  constructor(spec, origin) {
    Object.assign(this, origin, { spec, length: 0, texts: [], notes: [], stories: [], talks: [], instances: [] });
    this.steps = { text: [], outcome: [], line: [], story: [], talk: [], changes: [] };
    this.times = [];
    /** Of a run whose start is no longer kept: how many steps came before it, and their time. */
    this.earlier = { count: 0, time: 0 };
    /** For each step and the end, where its changes begin, and how many messages came before it. */
    this.starts = [0];
    this.messagesBefore = [0];
    this.linesOf = new Map();
    this.latest = new Uint32Array(0);
    this.keyframes = [{ step: 0, cells: this.latest }];
    /** How many notes of each kind the whole run has. */
    this.tally = {};
  }

  /** An empty run that goes on where this one now ends. */
  sequel() {
    const { spec, kind, path, instances, linesOf, earlier } = this;
    const run = Object.assign(new Run(spec, { kind, path }), { instances, linesOf });
    run.earlier = { count: earlier.count + this.length, time: this.times.at(-1) ?? earlier.time };
    return run;
  }

  /** What the reader calls a step. */
  numberOf(step) {
    return this.earlier.count + step + 1;
  }

  append(batch) {
    const { machines } = this.spec;
    extend(this.texts, batch.texts);
    extend(this.talks, batch.talks);
    for (const fields of batch.instances) this.addInstance(fields);
    for (const note of batch.notes) {
      const machine = machines[note.machine];
      this.notes.push({ ...note, state: machine?.states[note.state], row: machine?.rows.get(note.row) });
    }
    extend(this.stories, batch.stories.map((packed) => this.digest(packed)));
    for (const line of batch.lines) {
      if (!this.linesOf.has(line.of)) this.linesOf.set(line.of, []);
      this.linesOf.get(line.of).push(line);
    }
    for (const cell of new Set(batch.lines.map((line) => line.of))) this.linesOf.get(cell).sort(byOrder);
    for (const [name, column] of Object.entries(this.steps)) extend(column, batch.steps[name]);
    this.latest = widened(this.latest, batch.cellCount);
    batch.steps.wait.forEach((wait, place) => {
      this.addStep(wait, batch.steps.changeCount[place]);
    });
  }

  addInstance(fields) {
    const outer = this.instances[fields.outer];
    const instance = { ...fields, id: this.instances.length, machine: this.spec.machines[fields.machine], outer };
    instance.member = outer?.machine.members[fields.member];
    instance.host = outer?.machine.states[fields.host];
    instance.inner = [];
    outer?.inner.push(instance);
    this.instances.push(instance);
  }

  /** What lists need to know of a story. `packed` has an instance and a note for each of its lines. */
  digest(packed) {
    const story = { packed, counts: {} };
    for (let at = 0; at < packed.length; at += 2) {
      const note = this.notes[packed[at + 1]];
      // The fault of a hosted machine is its host's too.
      const isRepeated = note.what === "fault" && this.instances[packed[at]].host;
      story.counts[note.what] = (story.counts[note.what] ?? 0) + (isRepeated ? 0 : 1);
      if (PROBLEMS.has(note.what)) story.problem ??= this.noteAt(packed, at);
      if (note.what === "fire") story.fired ??= this.noteAt(packed, at);
      if (isEntry(note) && (!story.entered || story.entered.instance.id === packed[at])) {
        story.entered = this.noteAt(packed, at);
      }
    }
    return story;
  }

  noteAt(packed, at) {
    return { ...this.notes[packed[at + 1]], instance: this.instances[packed[at]] };
  }

  /** A keyframe is taken once there have been as many changes as it has cells, so keyframes never outweigh changes. */
  addStep(wait, changeCount) {
    const step = this.length++;
    this.times.push((this.times.at(-1) ?? this.earlier.time) + wait);
    this.starts.push(this.starts[step] + 2 * changeCount);
    this.messagesBefore.push(this.messagesBefore[step] + this.talks[this.steps.talk[step]].length / 3);
    this.apply(this.latest, step, step + 1);
    if (this.starts[step + 1] - this.starts[this.keyframes.at(-1).step] >= 2 * Math.max(this.latest.length, 512)) {
      this.keyframes.push({ step: step + 1, cells: this.latest.slice() });
    }
    const { counts } = this.story(step);
    for (const what in counts) this.tally[what] = (this.tally[what] ?? 0) + counts[what];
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

  /** The summary, the notes, and the cells before and after the step. */
  moment(step) {
    const keyframe = this.keyframes.findLast((each) => each.step <= step);
    const before = widened(keyframe.cells, this.latest.length);
    this.apply(before, keyframe.step, step);
    const after = before.slice();
    this.apply(after, step, step + 1);
    const { packed } = this.story(step);
    const notes = Array.from({ length: packed.length / 2 }, (_, place) => this.noteAt(packed, 2 * place));
    return { ...this.summary(step), notes, before: new Cells(this.texts, before), after: new Cells(this.texts, after) };
  }

  /** One of all the run's messages. Where `from` or `to` is undefined, it is the program outside. */
  message(number) {
    const step = countBefore(this.messagesBefore, number + 1) - 1;
    const place = number - this.messagesBefore[step];
    const [from, to, note] = this.talks[this.steps.talk[step]].slice(3 * place, 3 * place + 3);
    return { ...this.notes[note], step, isFirst: place === 0, from: this.instances[from], to: this.instances[to] };
  }
}

function widened(cells, length) {
  const copy = new Uint32Array(length);
  copy.set(cells);
  return copy;
}

/** How many of the sorted `steps` come before `step`. */
export function countBefore(steps, step) {
  let low = 0;
  for (let high = steps.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (steps[middle] < step) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The one of the sorted `steps` that is `distance` of them away from `step`, or the last on the way. */
export function stepAmong(steps, step, distance) {
  const place = distance > 0 ? countBefore(steps, step + 1) - 1 + distance : countBefore(steps, step) + distance;
  const found = steps[clamp(place, 0, steps.length - 1)];
  return (found - step) * distance > 0 ? found : step;
}
