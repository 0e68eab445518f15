// Draws the frames that live.py sends, and sends back ticks, buttons, sliders and keys.
// Text from the kernel only ever becomes text nodes, never markup.

const SVG_TAGS = new Set(["svg", "g", "rect", "text", "line", "polyline"]);
const KEY_NAMES = {
  ArrowLeft: "KEY_LEFT", ArrowDown: "KEY_DOWN", ArrowRight: "KEY_RIGHT", ArrowUp: "KEY_UP", Enter: "KEY_ENTER",
  Tab: "KEY_TAB", Backspace: "KEY_BACKSPACE", Delete: "KEY_DELETE", Home: "KEY_HOME", End: "KEY_END",
  PageUp: "KEY_PGUP", PageDown: "KEY_PGDOWN", Escape: "KEY_ESCAPE",
};
const DASHES = ["", "7 3", "7 3 2 3", "2 3"];

function make(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child !== undefined));
  return element;
}

function drawGrid(panel) {
  const size = Math.min(68, Math.floor((panel.paper ? 480 : 620) / panel.width), Math.floor(340 / panel.height)) || 1;
  const [width, height] = [panel.width * size, panel.height * size];
  const svg = make("svg", { viewBox: `0 0 ${width} ${height}`, width, class: "rg-grid", role: "img", "aria-label": panel.title });
  if (panel.clickable) svg.dataset.cells = `${panel.width} ${panel.height}`;
  if (panel.paper) svg.append(make("rect", { width, height, fill: panel.paper, stroke: "#888", "stroke-width": 2 }));
  if (panel.paper && size > 30) { // on a small board, show where the cells are
    for (let x = size; x < width; x += size) svg.append(make("line", { x1: x, x2: x, y2: height }));
    for (let y = size; y < height; y += size) svg.append(make("line", { y1: y, y2: y, x2: width }));
  }
  const gap = panel.paper ? 0 : 1;
  for (const cell of panel.cells) {
    const group = make("g", { transform: `translate(${cell.x * size} ${cell.y * size})`, fill: cell.ink ?? "currentColor" });
    const square = (inset, more) => make("rect", { x: inset, y: inset, width: size - 2 * inset, height: size - 2 * inset, ...more });
    const label = (text, x, y, scale) => text && group.append(make("text", { x: x * size, y: y * size, "font-size": scale * size }, text));
    group.append(square(gap, { fill: cell.fill, class: cell.fill ? undefined : "rg-blank" }));
    if (cell.ring) group.append(square(3, { class: "rg-ring" }));
    label(cell.text, 0.5, 0.5, panel.paper ? 0.95 : 0.42 / Math.max(1, (cell.text ?? "").length / 2.5));
    label(cell.below, 0.5, 0.82, 0.2);
    label(cell.corner, 0.19, 0.19, 0.18);
    svg.append(group);
  }
  if (!panel.legend) return [svg];
  const scale = make("span", { class: "rg-scale" });
  scale.style.background = `linear-gradient(to right, ${panel.legend.colours})`;
  return [svg, make("div", { class: "rg-legend" }, panel.legend.low, scale, panel.legend.high)];
}

function drawTable(panel) {
  const [markedRow, markedColumn] = panel.marked;
  const rows = panel.rows.map((row, i) =>
    make("tr", {}, ...row.map((text, j) => make("td", { class: i === markedRow && j === markedColumn ? "rg-marked" : undefined }, text))));
  return [make("table", {}, make("tr", {}, ...panel.columns.map((name) => make("th", {}, name))), ...rows)];
}

function axis(values) {
  let [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  if (low === high) high = 1;
  const rough = (high - low) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  [low, high] = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
  const ticks = Array.from({ length: Math.round((high - low) / step) + 1 }, (_, i) => low + i * step);
  return { ticks, share: (value) => (value - low) / (high - low) };
}

function drawCurve(panel) {
  const [width, height, left, bottom] = [310, 250, 42, 36];
  const points = panel.lines.flatMap((line) => line.points);
  const [xs, ys] = [0, 1].map((i) => axis(points.map((point) => point[i])));
  const x = (value) => left + xs.share(value) * (width - left - 16);
  const y = (value) => height - bottom - ys.share(value) * (height - bottom - 10);
  const short = (value) => (Math.abs(value) >= 1e4 ? `${value / 1000}k` : `${+value.toPrecision(4)}`);
  const svg = make("svg", { viewBox: `0 0 ${width} ${height}`, width, class: "rg-curve", role: "img", "aria-label": panel.title });
  for (const tick of ys.ticks) {
    svg.append(make("line", { x1: left, x2: width - 16, y1: y(tick), y2: y(tick) }));
    svg.append(make("text", { x: left - 5, y: y(tick), class: "rg-end" }, short(tick)));
  }
  for (const tick of xs.ticks) svg.append(make("text", { x: x(tick), y: height - bottom + 12 }, short(tick)));
  svg.append(make("text", { x: (left + width) / 2, y: height - 8 }, panel.x_label));
  const names = make("div", { class: "rg-legend" });
  panel.lines.forEach((line, i) => {
    const stroke = { stroke: line.colour, "stroke-dasharray": DASHES[i % DASHES.length] };
    svg.append(make("polyline", { points: line.points.map(([a, b]) => `${x(a)},${y(b)}`).join(" "), ...stroke }));
    names.append(make("svg", { width: 22, height: 8 }, make("polyline", { points: "0,4 22,4", ...stroke })), line.name);
  });
  return panel.lines.length > 1 ? [svg, names] : [svg];
}

function drawBars(panel) {
  const values = panel.rows.map((row) => row.value);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const x = (value) => 60 + (100 * (value - low)) / (high - low || 1);
  const svg = make("svg", { width: 225, height: 24 * values.length, class: "rg-bars" });
  panel.rows.forEach((row, i) => {
    const best = row.value === Math.max(...values);
    const [from, to] = [x(Math.min(0, row.value)), x(Math.max(0, row.value))];
    svg.append(
      make("text", { x: 54, y: 24 * i + 12, class: "rg-end" }, row.name),
      make("rect", { x: from, y: 24 * i + 3, width: Math.max(1, to - from), height: 18, fill: best ? panel.best : panel.colour }),
      make("text", { x: 220, y: 24 * i + 12, class: "rg-end", "font-weight": best ? "bold" : undefined }, row.text),
    );
  });
  return [svg];
}

function drawImage(panel) {
  const size = panel.width < 252 ? "rg-image rg-magnified" : "rg-image";
  const { width, height } = panel; // with these, the page keeps its layout while a frame is being decoded
  return [make("img", { src: `data:image/png;base64,${panel.png}`, alt: panel.title, class: size, width, height, decoding: "sync" })];
}

const DRAW = { image: drawImage, grid: drawGrid, table: drawTable, curve: drawCurve, bars: drawBars };

function drawPanel(panel) {
  if (panel.kind === "note") return make("pre", { class: "rg-note" }, panel.text);
  const element = make("div", { class: "rg-panel" }, make("div", { class: "rg-title" }, panel.title), ...DRAW[panel.kind](panel));
  if (panel.per_row > 1) element.style.width = `calc(${100 / panel.per_row}% - 16px)`;
  return element;
}

function render({ model, el }) {
  const first = model.get("frame");
  const controls = make("div", { class: "rg-controls" });
  const stage = make("div", { class: "rg-stage" });
  const problem = make("pre", { class: "rg-problem", role: "alert" });
  const root = make("div", { class: "rg-live" }, controls, problem, stage);
  el.append(root);

  const addButton = (label, message) => {
    const button = controls.appendChild(make("button", { type: "button" }, label));
    button.addEventListener("click", () => model.send(message));
    return button;
  };
  const buttons = Object.fromEntries(first.buttons.map((name) => [name, addButton(name, { type: "button", name })]));
  for (const [key, label] of Object.entries(first.keys)) addButton(label, { type: "key", key });

  const sliders = Object.entries(first.sliders).map(([name, { min, max, step }]) => {
    const input = make("input", { type: "range", min, max, step, "aria-label": name });
    const slider = { name, input, output: make("output"), unanswered: 0 };
    input.addEventListener("input", () => {
      slider.output.textContent = input.value;
      slider.unanswered += 1;
      model.send({ type: "slider", name, value: Number(input.value) });
    });
    controls.append(make("label", {}, name, input, slider.output));
    return slider;
  });

  if (Object.keys(first.keys).length) {
    root.tabIndex = 0;
    root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would act on the game's keys too
    controls.append(make("span", { class: "rg-hint" }));
    root.addEventListener("keydown", (event) => {
      if (event.target.type === "range" || event.ctrlKey || event.metaKey || event.altKey) return;
      const key = KEY_NAMES[event.key] ?? event.key;
      event.stopPropagation();
      if (key in first.keys) {
        event.preventDefault();
        model.send({ type: "key", key });
      } else if (event.key === "Escape") {
        root.closest(".jp-Cell")?.focus();
      }
    });
  }

  // On the stage and on the press, because the cells are replaced with every frame.
  stage.addEventListener("mousedown", (event) => {
    const svg = event.target.closest("[data-cells]");
    if (svg) {
      const [box, [columns, rows]] = [svg.getBoundingClientRect(), svg.dataset.cells.split(" ")];
      const cell = (offset, length, count) => Math.max(0, Math.min(count - 1, Math.floor((offset / length) * count)));
      model.send({ type: "pick", x: cell(event.clientX - box.left, box.width, columns), y: cell(event.clientY - box.top, box.height, rows) });
    }
  });

  let timer = null; // set from when a tick is planned until the kernel has answered it
  let due = 0;
  function planTick() {
    const frame = model.get("frame");
    if (timer !== null || !frame.running) return;
    due = Math.max(due + 1000 * frame.seconds, performance.now());
    timer = setTimeout(() => model.send({ type: "tick" }), due - performance.now());
  }

  function onAnswer({ answered, name }) {
    if (answered === "tick") {
      clearTimeout(timer);
      timer = null;
    }
    const slider = answered === "slider" && sliders.find((each) => each.name === name);
    if (slider) slider.unanswered = Math.max(0, slider.unanswered - 1);
    planTick();
  }

  function draw() {
    const frame = model.get("frame");
    stage.replaceChildren(...frame.panels.map(drawPanel));
    problem.textContent = frame.problem;
    if (buttons.Run) buttons.Run.textContent = frame.running ? "Pause" : "Run";
    for (const { name, input, output, unanswered } of sliders) {
      if (!unanswered) output.textContent = input.value = frame.sliders[name].value;
    }
    planTick();
  }

  function onKernelGone() {
    controls.replaceChildren("The kernel has restarted. Run the cells above, then this one again.");
  }

  model.on("comm_live_update", onKernelGone); // ipywidgets sends this to a drawn picture when its kernel restarts
  model.on("change:frame", draw);
  model.on("msg:custom", onAnswer);
  draw();
  return () => {
    clearTimeout(timer);
    model.off("comm_live_update", onKernelGone);
    model.off("change:frame", draw);
    model.off("msg:custom", onAnswer);
  };
}

export default { render };
