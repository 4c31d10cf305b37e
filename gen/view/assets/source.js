// Shows the lines of the spec that a state or a row came from.

import { byId, clamp, element, fill, reveal } from "./dom.js";

// Of a longer file, only this many lines around the place are on the page.
const MOST_LINES = 1500;

const KEYWORDS = `action after always and any applies authority blocks cancel clock condition const deep defer discard
  do else emit enter enum event every exit exposes extern final finish for function history hook host if import include
  initial input invariant iteration limit machine map member not on once or output parallel param push raise random
  rank reachable reenter repeat request restart resumable resume return send spawn spawned state status struct tree
  update utilitarian utility var when`.split(/\s+/);

const TOKEN = new RegExp([
  String.raw`(?<comment>//.*|/\*[^]*?\*/)`,
  String.raw`(?<string>"(?:[^"\\\n]|\\.)*")`,
  String.raw`(?<keyword>\b(?:${KEYWORDS.join("|")})\b|->)`,
  String.raw`(?<literal>\b(?:\d[\w.]*|true|false|null)\b)`,
  String.raw`\w+|\s+|[^]`,
].join("|"), "gu");

/** For each line, its pieces as [class, text]. */
function colouredLines(file) {
  if (/^\s*</.test(file.text)) return file.text.split("\n").map((line) => [[null, line]]);
  const lines = [[]];
  for (const match of file.text.matchAll(TOKEN)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    match[0].split("\n").forEach((text, index) => {
      if (index > 0) lines.push([]);
      const last = lines.at(-1).at(-1);
      if (last && last[0] === kind) last[1] += text;
      else lines.at(-1).push([kind, text]);
    });
  }
  return lines;
}

export class SourceView {
  constructor(files) {
    this.files = files;
    this.panel = byId("source");
  }

  show(place) {
    const file = this.files[place.file];
    if (file !== this.file || place.first <= this.offset || place.first > this.offset + this.lines.length) {
      this.load(file, place.first);
    }
    const label = byId("source-place");
    label.title = `${file.path}:${place.first}`;
    label.textContent = label.title.split("/").at(-1);
    for (const line of this.panel.querySelectorAll(".marked")) line.classList.remove("marked");
    const marked = this.lines.slice(place.first - 1 - this.offset, place.last - this.offset);
    for (const line of marked) line.classList.add("marked");
    reveal(this.panel, marked[0]);
  }

  load(file, around) {
    file.lines ??= colouredLines(file);
    this.file = file;
    this.offset = clamp(around - MOST_LINES / 2, 0, Math.max(file.lines.length - MOST_LINES, 0));
    this.lines = file.lines.slice(this.offset, this.offset + MOST_LINES).map((pieces, index) => {
      const line = element("div.line", pieces.map(([kind, text]) => (kind ? element(`span.${kind}`, text) : text)));
      line.dataset.number = this.offset + index + 1;
      return line;
    });
    this.panel.style.setProperty("--gutter", `${String(file.lines.length).length}ch`);
    fill(this.panel, [element("div", this.lines)]);
  }
}
