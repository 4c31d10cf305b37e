// Finds the steps that have a feature, and for which the page shows some words.

import { explainRow } from "./rows.js";
import { stepTag } from "./steps.js";

/** Asks `test` once for each number. */
function remembered(test) {
  const answers = new Map();
  return (number) => {
    if (!answers.has(number)) answers.set(number, test(number));
    return answers.get(number);
  };
}

/** Whether a story has a line for which `test`, given its instance and its note, holds. */
export function anyLine({ packed }, test) {
  for (let at = 0; at < packed.length; at += 2) {
    if (test(packed[at], packed[at + 1])) return true;
  }
  return false;
}

function wordsOf(note) {
  const { what, text, state, row, detail, answer } = note;
  return [what, text, state?.name, row?.label, row?.text, answer, row ? explainRow(note) : detail].filter(Boolean);
}

/** The name of each cell that holds a value. */
function cellNames(run) {
  const names = new Map();
  for (const { machine, base } of run.instances) {
    for (const { name, offset } of machine.values) names.set(base + offset, name);
  }
  for (const [cell, lines] of run.linesOf) {
    for (const line of lines) names.set(line.cell, names.get(cell) + line.name);
  }
  return names;
}

/** Whether a step's command, story, messages or changed values have the words. */
function mentioning(run, wanted, omitsSkips) {
  const mentions = (text) => text.toLowerCase().includes(wanted);
  const { text, outcome, story, talk, changes } = run.steps;
  const names = cellNames(run);
  const inText = remembered((place) => mentions(run.texts[place]));
  const inName = remembered((id) => id > 0 && mentions(run.instances[id].name));
  const inNote = remembered((place) => {
    const note = run.notes[place];
    return !(omitsSkips && note.what === "skip") && mentions(wordsOf(note).join(" "));
  });
  const inStory = remembered((place) => mentions(stepTag(run, run.stories[place]).text ?? "")
    || anyLine(run.stories[place], (id, note) => inNote(note) || inName(id)));
  const inTalk = remembered((place) => run.talks[place].some((number, at) => (at % 3 === 2 ? inNote : inName)(number)));
  const inCell = remembered((cell) => mentions(names.get(cell)));
  const inChanges = (step) => {
    for (let at = run.starts[step]; step > 0 && at < run.starts[step + 1]; at += 2) {
      if (names.has(changes[at]) && (inCell(changes[at]) || inText(changes[at + 1]))) return true;
    }
    return false;
  };
  return (step) =>
    inText(text[step]) || inText(outcome[step]) || inStory(story[step]) || inTalk(talk[step]) || inChanges(step);
}

/** `feature` is "all", "fired", "problem" or "instance". Among the steps that fired, rows that did not are no match. */
export function findSteps(run, { feature, instance, words = "" }, from = 0) {
  const wanted = words.trim().toLowerCase().replace(/\s+/g, " ");
  const isMentioned = wanted ? mentioning(run, wanted, feature === "fired") : () => true;
  const hasFeature = remembered((place) => feature === "instance"
    ? anyLine(run.stories[place], (id) => id === instance.id)
    : feature === "all" || run.stories[place][feature]);
  const found = [];
  for (let step = from; step < run.length; step++) {
    if (hasFeature(run.steps.story[step]) && isMentioned(step)) found.push(step);
  }
  return found;
}
