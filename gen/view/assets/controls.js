// The way back: sliders and fields that become lines of a script, and the program's answers to those.

import { byId, element, fill, titled } from "./dom.js";

const options = (texts) => texts.map((text) => new Option(text));

/** A menu of what a value may be, or else a field for its text. */
function inputFor({ name, type, choices, example }) {
  const input = choices ? element("select", options(choices)) : element("input");
  if (!choices) Object.assign(input, { value: example, placeholder: name, spellcheck: false, required: true });
  input.title = type ? `${name}: ${type}` : name;
  input.setAttribute("aria-label", name);
  return input;
}

/** Its steps are round numbers, a few hundred to the range. */
function sliderFor({ name, low, high, is_whole: isWhole }) {
  const exponent = Math.floor(Math.log10((high - low) / 100 || 1));
  const step = isWhole ? 10 ** Math.max(exponent - 1, 0) : Number(`1e${exponent}`);
  const slider = Object.assign(element("input"), { type: "range", min: low, max: high, step });
  slider.setAttribute("aria-label", name);
  return slider;
}

class Param {
  constructor(field, send) {
    Object.assign(this, { field, send, input: inputFor({ ...field, example: "" }) });
    const label = Object.assign(element("code", field.name), { title: this.input.title });
    this.slider = field.low !== undefined && field.high !== undefined && sliderFor(field);
    this.node = element("div.param", label, this.input, this.slider);
    this.node.dataset.name = field.name;
    this.input.addEventListener("input", () => {
      this.isEdited = true;
    });
    this.input.addEventListener("change", () => this.set(this.input.value));
    this.input.addEventListener("blur", () => {
      this.isEdited = false;
      this.show();
    });
    if (!this.slider) return;
    this.slider.addEventListener("input", () => {
      const text = this.slider.value;
      this.input.value = field.unit ? text + field.unit : field.is_whole || /[.e]/.test(text) ? text : `${text}.0`;
      this.set(this.input.value);
    });
  }

  /** A drag makes values faster than a program answers, so of those that wait only the last is sent. */
  async set(text) {
    Object.assign(this, { wanted: text, isEdited: false });
    if (this.isSending) return;
    this.isSending = true;
    let isAccepted;
    while (this.wanted !== null) {
      const line = `set ${this.field.name} = ${this.wanted}`;
      this.wanted = null;
      isAccepted = await this.send(line);
    }
    this.isSending = false;
    // The news of a change may come after its answer. Showing the old value meanwhile would make the slider jump.
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.show(), isAccepted ? 300 : 0);
  }

  show(setting = this.setting) {
    this.setting = setting;
    if (!setting) return;
    this.node.classList.toggle("tuned", Boolean(setting.line));
    if (this.isSending) return;
    if (!this.isEdited) this.input.value = setting.text;
    if (this.slider && setting.number !== undefined) this.slider.value = setting.number;
  }
}

export class Controls {
  /** `post` takes a line, and answers what became of it. */
  constructor({ params, machines, ways }, post) {
    Object.assign(this, { machines, ways, post });
    this.params = params.map((field) => new Param(field, (line) => this.send(line)));
    fill(byId("params"), this.params.map((param) => param.node));
    byId("copy").hidden = params.length === 0;
    byId("copy").addEventListener("click", () => this.copy());
    byId("event").addEventListener("change", () => this.showArguments());
    byId("variable").addEventListener("input", () => this.showVariable());
    const lines = {
      send: () => {
        const given = [...byId("arguments").children].map((input) => input.value).join(", ");
        return `send ${byId("event").value}${given && `(${given})`}`;
      },
      set: () => `set ${byId("variable").value} = ${byId("variable-value").value}`,
    };
    for (const [id, line] of Object.entries(lines)) {
      byId(id).addEventListener("submit", (event) => {
        event.preventDefault();
        this.send(line());
      });
    }
  }

  /** Offers the events and variables of the instance, or of the nearest one around it that commands can reach. */
  showInstance(shown) {
    const offers = (kind, canReach) => {
      let instance = shown;
      while (!canReach(this.ways[instance.id])) instance = instance.outer;
      const { prefix } = this.ways[instance.id];
      const own = this.machines[instance.machine.id][kind].map((each) => ({ ...each, name: prefix + each.name }));
      return instance.outer ? [...own, ...this.machines[0][kind]] : own;
    };
    this.events = offers("events", (way) => way.hears);
    this.variables = offers("variables", (way) => way.prefix !== undefined);
    for (const [id, items] of Object.entries({ event: this.events, variables: this.variables })) {
      fill(byId(id), options(items.map((each) => each.name))).closest("form").hidden = items.length === 0;
    }
    this.showArguments();
  }

  showArguments() {
    fill(byId("arguments"), this.events[byId("event").selectedIndex]?.params.map(inputFor) ?? []);
  }

  showVariable() {
    const variable = this.variables.find((each) => each.name === byId("variable").value);
    byId("variable-value").placeholder = variable?.type ?? "Value";
    fill(byId("choices"), options(variable?.choices ?? []));
  }

  /** Once offered, the panel stays, since the tuned values are wanted most when the program has ended. */
  showStatus({ objection, tunes }) {
    const panel = byId("controls-panel");
    panel.hidden &&= Boolean(objection);
    document.querySelector("main").classList.toggle("has-controls", !panel.hidden);
    byId("orders").disabled = Boolean(objection);
    byId("params").disabled = !tunes;
    const untuned = !tunes && this.params.length > 0;
    const limit = objection ? `No commands now: ${objection}` : untuned ? "The program has not offered its params" : "";
    if (limit !== this.limit) this.tell("", limit);
    this.limit = limit;
  }

  showParams(settings) {
    settings.forEach((setting, place) => {
      this.params[place].show(setting);
    });
    const tuned = settings.filter((setting) => setting.line);
    const places = [...new Set(tuned.map((setting) => setting.place))];
    byId("tuned").textContent = places.flatMap((place) => [
      ...(places.length > 1 ? [`// ${place}`] : []),
      ...tuned.filter((setting) => setting.place === place).map((setting) => setting.line),
    ]).map((line) => `${line}\n`).join("");
    byId("copy").disabled = tuned.length === 0;
    byId("tuned").hidden ||= tuned.length === 0;
  }

  async copy() {
    const text = byId("tuned");
    text.hidden = false;
    try {
      await navigator.clipboard.writeText(text.textContent);
      this.tell("good", "Copied, to paste into the spec");
    } catch {
      getSelection().selectAllChildren(text);
      this.tell("problem", "The browser keeps its clipboard closed; copy the selected text");
    }
  }

  async send(line) {
    const { problem } = await this.post(line);
    this.tell(problem ? "problem" : "good", problem ? `Not done: ${line}: ${problem}` : `Accepted: ${line}`);
    return !problem;
  }

  tell(tone, text) {
    titled(Object.assign(byId("answer"), { className: tone, textContent: text }));
  }
}
