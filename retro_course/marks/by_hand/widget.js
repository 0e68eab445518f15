// The marking screen. It keeps the marker's place, and sends one request at a time to desk.py.
// Only the instructor's Markdown is HTML, which the kernel has made safe. Whatever a student wrote becomes a text node.

const SLOW_MILLISECONDS = 2000;
const ANSWER_KEYS = [["S", "same as the last"], ["C", "note"], ["+", "new item"]];
const MOVING_KEYS = [["Space", "more"], ["←", "back"], ["→", "forward"], ["[", ""], ["]", "question"], ["N", "names"]];
const KEY_NAMES = { Enter: "ENTER", "←": "ARROWLEFT", "→": "ARROWRIGHT", Space: " " };

function make(tag, attributes = {}, ...children) {
  const element = Object.assign(document.createElement(tag), attributes);
  element.append(...children.filter(Boolean));
  return element;
}

const box = (className, ...children) => make("div", { className }, ...children);
const markdown = (html) => make("div", { className: "rc-markdown", innerHTML: html });
const marks = (value) => String(Math.round(value * 100) / 100);
const marksBox = (text) => make("input", { defaultValue: text, size: 3, inputMode: "decimal" });

function keyButton(key, label, onclick, className = "") {
  const button = make("button", { className: `rc-key ${className}`, onclick, tabIndex: -1 }, make("kbd", {}, key), label);
  button.onmousedown = (event) => event.preventDefault(); // the focus moves with the click, so nothing is redrawn under it
  return button;
}

function drawPicture(src) {
  const picture = make("img", { src, alt: "The student's picture" });
  picture.onclick = () => picture.classList.toggle("rc-large");
  return picture;
}

function drawExhibit(exhibit) {
  return box(
    "rc-exhibit",
    exhibit.title && box("rc-label", exhibit.title),
    exhibit.text && box("rc-text", exhibit.text),
    exhibit.code && make("pre", { className: "rc-code" }, exhibit.code),
    exhibit.output && make("pre", {}, exhibit.output),
    exhibit.pictures.length && box("rc-pictures", ...exhibit.pictures.map(drawPicture)),
  );
}

class Screen {
  constructor(model) {
    this.model = model;
    this.marker = Array.from(crypto.getRandomValues(new Uint32Array(3)), (n) => n.toString(36)).join("");
    this.shown = {}; // the kernel's last screen
    this.names = false;
    this.visited = []; // the way back
    this.justLeft = null;
    this.todo = []; // keys that were pressed while the kernel was answering
    this.asked = null;
    this.isStuck = false;
    this.parts = {};
    for (const name of ["tabs", "question", "heading", "answer", "beside", "side", "form", "model", "message", "keys"]) {
      this.parts[name] = box(`rc-${name}`);
    }
    const { tabs, question, heading, answer, beside, side, form, model: modelAnswer, message, keys } = this.parts;
    message.setAttribute("role", "status");
    this.work = box("rc-work", answer, beside);
    const body = box("rc-body", box("rc-left", question, heading, this.work), box("rc-right", side, form, modelAnswer));
    this.root = box("rc-marking", tabs, body, message, keys);
    this.root.tabIndex = 0;
    this.root.addEventListener("keydown", (event) => this.onKey(event));
  }

  // Requests

  /** `step` runs once every earlier one is answered, so that it acts on what is then on the screen. */
  enqueue(step) {
    if (this.isStuck) return;
    this.todo.push(step);
    this.runNext();
  }

  runNext() {
    while (!this.asked && this.todo.length) this.todo.shift()();
  }

  ask(request) {
    const { pile, at, seen } = this.shown;
    this.asked = request;
    this.slow = setTimeout(() => this.getStuck(), SLOW_MILLISECONDS);
    this.model.send({ marker: this.marker, names: this.names, pile, at, seen, ...request });
  }

  /** Keys that are pressed from now on would mark answers that nobody has seen. */
  getStuck() {
    this.isStuck = true;
    this.todo = [];
    this.say("Waiting for the kernel, so keys do nothing. If it has stopped, run this cell again.", true);
  }

  leave() {
    this.model.send({ marker: this.marker, action: "leave" });
  }

  receive({ marker, screen }) {
    if (marker !== this.marker || !this.asked) return;
    clearTimeout(this.slow);
    this.isStuck = false;
    const request = this.asked;
    this.asked = null;
    if (screen.pile) this.show(screen, request);
    if (screen.problem) {
      this.todo = []; // those keys were meant for a screen without this on it
      this.say(screen.problem, true);
    } else if (["note", "item", "remove"].includes(request.action)) {
      this.closeForm();
    }
    this.runNext();
  }

  show(screen, request) {
    const before = this.shown;
    const hadFocus = this.root.contains(document.activeElement);
    if (screen.at !== before.at || screen.pile !== before.pile) {
      if (before.at && !request.isBack) this.visited.push({ pile: before.pile, at: before.at });
      this.justLeft = before.at ?? null;
      this.closeForm();
    }
    this.shown = screen;
    this.drawTabs();
    if (screen.exhibits || !screen.at) this.drawExhibits(screen.exhibits ?? {});
    this.drawSide();
    if (screen.pile !== before.pile && ["next", "clear"].includes(request.action)) {
      this.todo = []; // those keys were meant for another rubric
      screen.remarks.push(`On to ${screen.piles.find((pile) => pile.name === screen.pile).title}.`);
    }
    this.say(this.remarks().join(" "));
    this.root.dataset.at = screen.at ?? "";
    if (request.action === "open") this.root.scrollIntoView({ block: "nearest" });
    const lostFocus = hadFocus && !this.root.contains(document.activeElement); // it was on something now redrawn
    if (request.action === "open" || lostFocus) this.root.focus({ preventScroll: true });
  }

  // Keys

  onKey(event) {
    if (event.target.closest("form")) {
      event.stopPropagation();
      if (event.key !== "Escape") return;
      event.target.closest("form").reset();
      this.closeForm();
      return;
    }
    if (event.ctrlKey || event.metaKey || event.altKey || event.key === "Tab") return;
    event.stopPropagation(); // or JupyterLab would take a 1 to make the cell a heading
    if (event.key === "Escape") return this.hasForm() ? this.closeForm() : this.root.closest(".jp-Cell")?.focus();
    if (event.target.closest("button") && ["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    if (event.repeat && !event.key.startsWith("Arrow")) return;
    const digit = event.shiftKey ? null : /^Digit(\d)$/.exec(event.code); // on some keyboards, digits need Shift
    this.press(digit && !"[]+".includes(event.key) ? digit[1] : event.key.toUpperCase());
  }

  press(key) {
    if (key === " " || key === "ARROWDOWN") return this.work.scrollBy({ top: 0.8 * this.work.clientHeight });
    if (key === "ARROWUP") return this.work.scrollBy({ top: -0.8 * this.work.clientHeight });
    this.command(() => (this.movingKeys()[key] ?? this.markingKeys()[key])?.());
  }

  /** While a form is open nothing else happens, so that what is typed in it is neither lost nor taken for keys. */
  command(step) {
    if (this.hasForm()) {
      this.say("Save or cancel what you are writing first.", true);
      this.parts.form.querySelector("textarea").focus();
      return;
    }
    this.root.focus({ preventScroll: true });
    this.enqueue(step);
  }

  movingKeys() {
    return {
      ENTER: () => this.ask({ action: this.shown.pile ? "next" : "open" }),
      ARROWRIGHT: () => this.ask({ action: "step", by: 1 }),
      ARROWLEFT: () => this.goBack(),
      BACKSPACE: () => this.goBack(),
      "[": () => this.changePile(-1),
      "]": () => this.changePile(1),
      N: () => {
        this.names = !this.names;
        this.ask({ action: "go" });
      },
    };
  }

  markingKeys() {
    if (this.shown.kind === "flag") {
      return {
        X: () => this.ask({ action: this.shown.is_cleared ? "raise" : "clear" }),
        M: () => this.focusOnMark(),
      };
    }
    if (this.shown.kind !== "answer") return {};
    const keys = {
      S: () => this.ask({ action: "copy", source: this.justLeft }),
      C: () => this.openNote(),
      "+": () => this.openItem(null),
    };
    for (const key of "0123456789A") keys[key] = () => this.ask({ action: "press", key });
    return keys;
  }

  goBack() {
    const place = this.visited.pop();
    this.ask(place ? { action: "go", isBack: true, ...place } : { action: "step", by: -1, isBack: true });
  }

  changePile(by) {
    const names = (this.shown.piles ?? []).map((pile) => pile.name);
    const pile = names[names.indexOf(this.shown.pile) + by];
    if (pile) this.openPile(pile);
  }

  openPile(pile) {
    this.ask({ action: "go", pile, at: null });
  }

  // Drawing

  say(text, isProblem = false) {
    this.parts.message.textContent = text.replaceAll("\n\n", " ");
    this.parts.message.classList.toggle("rc-problem", isProblem);
  }

  remarks() {
    const { remarks, piles, lesson, is_claimed } = this.shown;
    const all = [...remarks];
    if (is_claimed) all.push("Another marker may have this open.");
    if (piles.every((pile) => !pile.left)) {
      all.push("All done here. Work that is unreadable, or whose owner is in doubt, is in the class report.");
      all.push(`To send the feedback, run: retro-course return ${lesson}`);
    }
    return all;
  }

  drawTabs() {
    const tab = ({ name, title, size, left }) => {
      const count = left ? ` ${left} of ${size} left` : " ✓";
      const progress = make("progress", { max: size || 1, value: size ? size - left : 1 });
      const button = make("button", { className: "rc-tab", tabIndex: -1 }, make("b", {}, title), count, progress);
      button.classList.toggle("rc-on", name === this.shown.pile);
      button.onclick = () => this.command(() => this.openPile(name));
      return button;
    };
    this.parts.tabs.replaceChildren(...this.shown.piles.map(tab));
  }

  drawExhibits({ question = "", model_answer = "", answer, beside = [], facts = [] }) {
    const parts = this.parts;
    parts.question.replaceChildren(markdown(question));
    parts.model.replaceChildren(...(model_answer ? [box("rc-label", "Model answer"), markdown(model_answer)] : []));
    parts.answer.replaceChildren(...(answer ? [drawExhibit(answer)] : []));
    parts.beside.replaceChildren(...beside.map(drawExhibit));
    this.facts = facts;
    this.work.scrollTop = 0;
  }

  drawSide() {
    const { kind, place, who, piles, pile } = this.shown;
    const size = piles.find((each) => each.name === pile).size;
    const heading = kind ? `${kind === "flag" ? "Flag" : "Answer"} ${place} of ${size}` : "There is nothing here.";
    this.parts.heading.replaceChildren(heading, who ? `: ${who}` : "");
    if (kind === "answer") this.drawRubric();
    else if (kind === "flag") this.drawFlag();
    else this.parts.side.replaceChildren();
    const keys = [["Enter", "next"], ...(kind === "answer" ? ANSWER_KEYS : []), ...MOVING_KEYS];
    const buttons = keys.map(([key, label]) => keyButton(key, label, () => this.press(KEY_NAMES[key] ?? key)));
    this.parts.keys.replaceChildren(...buttons, box("rc-asleep", "Click here to use the keys."));
  }

  drawRubric() {
    const { items, keys, score, points, caution, note, advice } = this.shown;
    const choice = (key, ...label) => {
      const button = keyButton(key, make("span", {}, ...label), () => this.press(key), "rc-choice");
      button.setAttribute("aria-pressed", keys.includes(key));
      return button;
    };
    const row = (item) => {
      const worth = make("b", {}, `${item.marks > 0 ? "+" : ""}${marks(item.marks)} `);
      const edit = make("button", { className: "rc-edit" }, `${item.uses} ✎`);
      edit.title = `${item.uses} have this item. Change it.`;
      edit.onclick = () => this.command(() => this.openItem(item));
      return box("rc-item", choice(item.key, worth, item.comment), edit);
    };
    const given = score === null ? "–" : marks(score);
    this.parts.side.replaceChildren(box(
      "rc-rubric",
      box(score === null ? "rc-score" : "rc-score rc-marked", `${given} of ${marks(points)}`),
      caution && box("rc-caution", caution),
      ...items.map(row),
      box("rc-item", choice("A", "Full marks"), choice("0", "No marks")),
      note && box("rc-note rc-text", note),
      advice && markdown(advice),
    ));
  }

  drawFlag() {
    const { reason, is_cleared } = this.shown;
    const row = (mark) => {
      const input = marksBox(mark.score === null ? "" : marks(mark.score));
      input.onblur = () => { // however it is left
        const typed = input.value;
        if (typed === input.defaultValue) return;
        input.defaultValue = typed;
        this.enqueue(() => this.ask({ action: "score", key: mark.key, marks: typed }));
      };
      const onsubmit = (event) => {
        event.preventDefault();
        this.root.focus({ preventScroll: true });
      };
      const label = make("label", {}, input, ` of ${marks(mark.points)}  ${mark.cell}${mark.by_hand ? ", by hand" : ""}`);
      return make("form", { className: "rc-mark", onsubmit }, label);
    };
    this.parts.question.replaceChildren(box(is_cleared ? "rc-text" : "rc-text rc-caution", reason));
    this.parts.side.replaceChildren(box(
      "rc-rubric",
      box(is_cleared ? "rc-score rc-marked" : "rc-score", is_cleared ? "Cleared" : "Flagged"),
      keyButton("X", is_cleared ? "Flag it again" : "Clear it, and let these marks stand", () => this.press("X"), "rc-choice"),
      keyButton("M", "Change a mark. Enter saves it.", () => this.press("M"), "rc-choice"),
      ...this.shown.marks.map(row),
      ...this.facts.map((fact) => box("rc-label", fact)),
    ));
  }

  focusOnMark() {
    const inputs = [...this.parts.side.querySelectorAll("input")];
    const input = inputs.find((each) => !each.value) ?? inputs[0];
    input?.focus();
    input?.select();
  }

  // Forms. One stays open, with what was typed in it, until the kernel has saved that.

  openForm(fields, buttons, request) {
    const onsubmit = (event) => {
      event.preventDefault();
      this.enqueue(() => {
        if (form.isConnected) this.ask(request()); // a second Enter must not add a second item
      });
    };
    const cancel = make("button", { type: "button", onclick: () => this.closeForm() }, "Cancel (Esc)");
    const save = make("button", {}, "Save (Enter)");
    const form = make("form", { onsubmit }, ...fields, box("rc-item", save, cancel, ...buttons));
    form.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.target.tagName !== "TEXTAREA") return;
      event.preventDefault();
      form.requestSubmit();
    });
    this.parts.form.replaceChildren(form);
    this.todo = []; // what was typed ahead was meant for this form
    form.querySelector("textarea").focus();
  }

  hasForm() {
    return this.parts.form.hasChildNodes();
  }

  closeForm() {
    const hadFocus = this.root.contains(document.activeElement);
    this.parts.form.replaceChildren();
    if (hadFocus) this.root.focus({ preventScroll: true });
  }

  openNote() {
    const text = make("textarea", { value: this.shown.note, rows: 3 });
    this.openForm([make("label", {}, "A note for this student", text)], [], () => ({ action: "note", text: text.value }));
  }

  openItem(was) {
    const comment = make("textarea", { value: was?.comment ?? "", rows: 3 });
    const points = marksBox(was ? marks(was.marks) : "0");
    const fields = [make("label", {}, "Its comment, for the student", comment), make("label", {}, "Its marks ", points)];
    const asShown = () => this.shown.items?.find((item) => item.key === was?.key) ?? was; // a refusal redraws it
    const remove = () => {
      const { key, uses } = asShown();
      const isSure = !uses || confirm(`Take item ${key} from the ${uses} who have it?`);
      if (isSure) this.enqueue(() => this.ask({ action: "remove", was: asShown() }));
    };
    const buttons = was ? [make("button", { type: "button", onclick: remove }, "Remove")] : [];
    this.openForm(fields, buttons, () => ({ action: "item", was: asShown(), marks: points.value, comment: comment.value }));
  }
}

function render({ model, el }) {
  const screen = new Screen(model);
  const receive = (message) => screen.receive(message);
  model.on("msg:custom", receive);
  el.append(screen.root);
  screen.say("Reading the answers…");
  screen.ask({ action: "open" });
  const leave = () => screen.leave();
  window.addEventListener("pagehide", leave);
  return () => {
    model.off("msg:custom", receive);
    window.removeEventListener("pagehide", leave);
    leave();
  };
}

export default { render };
