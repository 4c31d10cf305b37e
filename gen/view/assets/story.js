// Tells what happened in one step, in order.

const TONES = { fire: "fired", blocked: "fired", enter: "good", wake: "good", met: "good" };

function showNote(note, choose) {
  const tone = PROBLEMS.has(note.what) ? "problem" : TONES[note.what] ?? "";
  const guest = note.guest && element("span.muted", `(${note.guest}) `);
  const subject = note.row ?? note.state;
  const body = note.row ? showRow(note.row) : element("code", guest, note.state?.name ?? note.text);
  const detail = note.row ? explainRow(note) : note.detail;
  return element(`li.note.${tone}`,
    element("span.verb", note.what),
    subject ? button("link", () => choose(subject), body) : body,
    detail && element("span.detail", detail));
}

function showStory(run, moment, choose) {
  const time = run.machine.showTime(moment.time);
  byId("story-place").textContent = moment.line ? `line ${moment.line} · at ${time}` : `at ${time}`;
  const tone = { handled: "good", full: "problem" }[moment.outcome] ?? "";
  fill(byId("command"), [element("code", moment.text), moment.outcome && element(`span.tag.${tone}`, moment.outcome)]);
  const notes = moment.notes.map((note) => showNote(note, choose));
  const story = byId("story");
  refill(story, notes.length > 0 ? notes : [element("li.empty", "No row fired.")]);
  story.parentNode.scrollTop = 0;
  const problem = story.querySelector(".problem");
  if (problem) reveal(story.parentNode, problem);
}
