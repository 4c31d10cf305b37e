// Keeps the recent past of a run without end. It comes in stretches that each stand alone. One run holds the last two,
// and another only the last; when a third begins, the second takes the place of the first.

const SHELVES = ["texts", "notes", "stories", "talks"];

/** A batch for a run whose shelves had `sizes` when the stretch began. What the runs share is left out. */
function shifted(batch, sizes) {
  const add = (numbers, size, period = 1) =>
    numbers.map((each, at) => (at % period === period - 1 ? each + size : each));
  const { text, outcome, story, talk, changes } = batch.steps;
  return {
    ...batch,
    lines: [],
    stories: batch.stories.map((packed) => add(packed, sizes.notes, 2)),
    talks: batch.talks.map((packed) => add(packed, sizes.notes, 3)),
    steps: {
      ...batch.steps,
      text: add(text, sizes.texts),
      outcome: add(outcome, sizes.texts),
      story: add(story, sizes.stories),
      talk: add(talk, sizes.talks),
      changes: add(changes, sizes.texts, 2),
    },
  };
}

export class Stretches {
  constructor(run) {
    this.longer = this.shorter = run;
  }

  add(batch, opensStretch) {
    if (opensStretch) {
      this.longer = this.shorter;
      this.shorter = this.longer.sequel();
      this.sizes = Object.fromEntries(SHELVES.map((shelf) => [shelf, this.longer[shelf].length]));
    }
    this.shorter.append(batch);
    if (this.longer !== this.shorter) this.longer.append(shifted(batch, this.sizes));
  }
}
