// Tells what happened in one step, in order.

import { button, byId, element, fill, refill, reveal, showNumber, titled } from "./dom.js";
import { showRow } from "./machine.js";
import { explainRow } from "./rows.js";
import { PROBLEMS } from "./run.js";

const TONES = { fire: "fired", blocked: "fired", enter: "good", wake: "good", met: "good" };
// Of a longer story, this many notes are shown at first, and as many more at each request.
const NOTES_AT_ONCE = 150;

function showNote(note, current, choose) {
  const { instance, row, state } = note;
  const subject = row ?? state;
  const tone = PROBLEMS.has(note.what) ? "problem" : (TONES[note.what] ?? "");
  const whose = instance.outer && button("link.whose", () => choose(null, instance), instance.name);
  const body = row ? showRow(row) : element("code", state?.name ?? note.text);
  const answer = note.answer && element("code.answer", ` → ${note.answer}`);
  const detail = row ? explainRow(note) : note.detail;
  const item = element(`li.note.${tone}.${instance.outer && instance === current ? "current" : ""}`,
    element("span.verb", note.what),
    element("span.body", whose, subject ? button("link", () => choose(subject, instance), body) : body, answer),
    detail && element("span.detail", detail));
  item.style.setProperty("--depth", Math.min(note.depth ?? 0, 6));
  return item;
}

/** It opens on the first problem, or else on the first news of an inner instance. With `isInPlace` it stays put. */
export function showStory(run, moment, instance, choose, isInPlace) {
  const { notes } = moment;
  const time = run.spec.showTime(moment.time);
  byId("story-place").textContent = moment.line ? `line ${moment.line} · at ${time}` : `at ${time}`;
  const tone = { handled: "good", full: "problem" }[moment.outcome] ?? "";
  const outcome = moment.outcome && element(`span.tag.${tone}`, moment.outcome);
  fill(byId("command"), [titled(element("code", moment.text)), outcome]);

  const story = byId("story");
  const problem = isInPlace ? -1 : notes.findIndex((note) => PROBLEMS.has(note.what));
  const opening = problem >= 0 || !instance.outer ? problem : notes.findIndex((note) => note.instance === instance);
  const draw = (first, end) => {
    const more = (count, word, ...range) => count > 0
      && element("li.empty", button("link.muted", () => draw(...range), `${showNumber(count)} ${word} lines`));
    const items = notes.slice(first, end).map((note) => showNote(note, instance, choose));
    refill(story, [
      more(first, "earlier", Math.max(first - NOTES_AT_ONCE, 0), end),
      notes.length > 0 ? items : element("li.empty", "No row fired."),
      more(notes.length - end, "later", first, end + NOTES_AT_ONCE),
    ]);
    return items;
  };
  const first = opening < NOTES_AT_ONCE ? 0 : opening - NOTES_AT_ONCE / 2;
  const items = draw(first, first + NOTES_AT_ONCE);
  if (!isInPlace) story.parentNode.scrollTop = 0;
  const isInSight = isInPlace && items.some((item) => {
    const top = item.offsetTop - story.parentNode.scrollTop;
    return item.matches(".current") && top >= 0 && top < story.parentNode.clientHeight;
  });
  if (opening >= 0 && !isInSight) reveal(story.parentNode, items[opening - first]);
}
