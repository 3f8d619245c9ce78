"use strict";
// Text reaches the page only as text nodes, never as markup.

const { proteins, model, threshold } = JSON.parse(document.getElementById("data").textContent);
const COLOURS = {
  "I": "#0077bb", "I'": "#332288", "II": "#d95f0e", "II'": "#b2182b", "IV": "#6b7785",
  "VIa1": "#aa4499", "VIa2": "#882255", "VIb": "#80801f", "VIII": "#008878",
};
const UNTYPED = "#0077bb";
const ROWS_PER_PAGE = 100;
// A plot wraps into lines. Lengths are in the units of its view box.
const PER_LINE = 80, STEP = 11, LEFT = 58, WIDTH = LEFT + PER_LINE * STEP + 8;
const CURVE_TOP = 18, CURVE_BOTTOM = 82, TRACKS_TOP = 102, LANE = 13, RIBBON = 14, GAP = 7;

const byId = (id) => document.getElementById(id);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const decimal = (thousandths) => (thousandths / 1000).toFixed(2);
const colour = (type) => COLOURS[type] ?? UNTYPED;

function fill(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, ...rest) => fill(document.createElement(tag), ...rest);
const svg = (tag, ...rest) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);
const badge = (type) => (type ? html("span", { class: "type", style: `background:${colour(type)}` }, type) : "");

// ---- Plots

/** Puts overlapping turns in lanes of their own, and stacks the predicted and observed tracks. */
function layOut(protein) {
  let top = TRACKS_TOP;
  const tracks = ["predicted", "observed"].filter((name) => protein[name]).map((name) => {
    const laneEnds = [0];
    const turns = protein[name].turns.map(([start, length, type]) => {
      let lane = laneEnds.findIndex((end) => end <= start);
      if (lane < 0) lane = laneEnds.length;
      laneEnds[lane] = start + length;
      return { start, end: start + length, type, lane };
    });
    const { secondary } = protein[name];
    const track = { name, turns, secondary, top, lanesTop: top + (secondary ? RIBBON : 0) };
    top = track.lanesTop + LANE * laneEnds.length + GAP;
    return track;
  });
  return { tracks, lineHeight: top, height: top * Math.ceil(protein.sequence.length / PER_LINE) };
}

const left = (offset) => LEFT + offset * STEP;
const centre = (offset) => left(offset + 0.5);
const level = (thousandths) => CURVE_BOTTOM - ((CURVE_BOTTOM - CURVE_TOP) * thousandths) / 1000;
const label = (x, y, text, anchor = "end") => svg("text", { class: "axis", x, y, "text-anchor": anchor }, text);
const rule = (kind, y, length) => svg("path", { class: kind, d: `M${LEFT} ${y}H${left(length)}` });

function ribbon(state, from, to, y) {
  if (state === "H") return svg("rect", { class: "helix", x: from, y: y - 4, width: to - from, height: 8, rx: 4 });
  return svg("path", { class: "strand", d: `M${from} ${y - 3}H${to - 7}v-3l7 6l-7 6v-3H${from}z` });
}

function drawCurve(protein, first, last) {
  const values = protein.probability.slice(first, last), length = last - first;
  const points = values.map((value, offset) => `${centre(offset)} ${level(value).toFixed(1)}`).join("L");
  const parts = [
    rule("grid", CURVE_TOP, length), rule("grid", CURVE_BOTTOM, length), rule("threshold", level(threshold), length),
    label(LEFT - 6, CURVE_TOP + 4, "1"), label(LEFT - 6, CURVE_BOTTOM + 3, "0"),
    label(LEFT - 6, level(500) + 4, "P(turn)"),
    svg("path", { class: "area", d: `M${centre(0)} ${CURVE_BOTTOM}L${points}V${CURVE_BOTTOM}z` }),
    svg("path", { class: "curve", d: `M${points}` }),
    svg("text", { class: "letters", x: values.map((_, offset) => centre(offset)).join(" "), y: CURVE_BOTTOM + 14 },
      protein.sequence.slice(first, last)),
  ];
  for (let position = first + 10; position <= last; position += 10) {
    parts.push(label(centre(position - first - 1), CURVE_TOP - 5, position, "middle"));
  }
  return parts;
}

function drawTrack(track, first, last) {
  const parts = [label(LEFT - 6, track.top + 9, track.name)];
  if (track.secondary) parts.push(rule("coil", track.top + 6, last - first));
  for (const run of track.secondary.slice(first, last).matchAll(/H+|E+/g)) {
    parts.push(ribbon(run[0][0], left(run.index), left(run.index + run[0].length), track.top + 6));
  }
  for (const { start, end, type, lane } of track.turns) {
    if (end <= first || start >= last) continue;
    const from = left(Math.max(start, first) - first), to = left(Math.min(end, last) - first);
    const y = track.lanesTop + LANE * lane;
    parts.push(svg("g", { class: `turn ${track.name}` },
      svg("rect", { x: from + 0.5, y, width: to - from - 1, height: LANE - 1.5, rx: 3, fill: colour(type) }),
      svg("text", { x: (from + to) / 2, y: y + 9 }, to - from > STEP ? type ?? "" : "")));
  }
  return parts;
}

function draw(protein) {
  if (protein.frame.firstChild) return;
  const { tracks, lineHeight, height } = protein.layout;
  const plot = svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": `Turns in ${protein.id}` });
  for (let first = 0; first < protein.sequence.length; first += PER_LINE) {
    const last = Math.min(first + PER_LINE, protein.sequence.length);
    plot.append(svg("g", { transform: `translate(0 ${(lineHeight * first) / PER_LINE})` },
      ...drawCurve(protein, first, last), ...tracks.flatMap((track) => drawTrack(track, first, last))));
  }
  plot.addEventListener("pointermove", (event) => describeResidue(protein, plot, event));
  plot.addEventListener("pointerleave", () => (byId("tooltip").hidden = true));
  protein.frame.append(plot);
}

function describeResidue(protein, plot, event) {
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
  const offset = Math.floor((point.x - LEFT) / STEP);
  const index = Math.floor(point.y / protein.layout.lineHeight) * PER_LINE + offset;
  const tooltip = byId("tooltip");
  tooltip.hidden = offset < 0 || offset >= PER_LINE || !(index in protein.probability);
  tooltip.textContent = `${protein.sequence[index]}${index + 1}: ${decimal(protein.probability[index])}`;
  Object.assign(tooltip.style, { left: `${event.clientX + 12}px`, top: `${event.clientY + 14}px` });
}

/** Highlights a turn in its plot, and scrolls there. */
function reveal({ protein, start, length }) {
  draw(protein);
  document.querySelectorAll(".chosen").forEach((mark) => mark.remove());
  const lines = protein.frame.firstChild.children, height = protein.layout.lineHeight - CURVE_TOP - GAP;
  for (let index = start; index < start + length; index++) {
    const mark = svg("rect", { class: "chosen", x: left(index % PER_LINE), y: CURVE_TOP, width: STEP, height });
    lines[Math.floor(index / PER_LINE)].prepend(mark);
  }
  document.querySelector(".chosen").scrollIntoView({ block: "center" });
}

/** Gives each protein a frame of its final size, and draws a plot only once its frame is near the view. */
function addProteins() {
  const owners = new Map();
  const observer = new IntersectionObserver((entries) => {
    for (const entry of entries) if (entry.isIntersecting) draw(owners.get(entry.target));
  }, { rootMargin: "800px" });
  for (const protein of proteins) {
    protein.layout = layOut(protein);
    protein.frame = html("div", { style: `aspect-ratio:${WIDTH}/${protein.layout.height}` });
    const facts = [count(protein.sequence.length, "residue"), count(protein.predicted.turns.length, "predicted turn")];
    if (protein.observed) facts.push(`${protein.observed.turns.length} observed`);
    const heading = html("h2", {}, protein.id, html("small", { class: "muted" }, facts.join(" · ")));
    const style = `contain-intrinsic-height:auto ${protein.layout.height + 35}px`;
    const card = html("section", { class: "card protein", style }, heading, protein.frame);
    byId("proteins").append(card);
    owners.set(card, protein);
    observer.observe(card);
  }
}

// ---- The table

/** What the structure shows at a predicted turn: the same four residues, some of them, or no turn. */
function observation(protein, start, length, type) {
  if (!protein.observed) return "";
  const overlapping = protein.observed.turns.filter((turn) => turn[0] < start + length && start < turn[0] + turn[1]);
  const same = overlapping.find((turn) => type && turn[0] === start);
  return same?.[2] ?? (overlapping.length ? "overlap" : "none");
}

const turns = proteins.flatMap((protein) => protein.predicted.turns.map(([start, length, type], index) => ({
  protein, start, length, id: protein.id, type: type ?? "", residues: protein.sequence.slice(start, start + length),
  probability: protein.turn_probabilities[index], observed: observation(protein, start, length, type),
})));
const columns = [
  { key: "id", title: "Protein", show: (turn) => turn.id },
  { key: "start", title: "Position", show: (turn) => `${turn.start + 1}–${turn.start + turn.length}`, style: "number" },
  { key: "residues", title: "Residues", show: (turn) => turn.residues, style: "residues" },
  { key: "type", title: "Type", show: (turn) => badge(turn.type) },
  { key: "probability", title: "Probability", show: (turn) => decimal(turn.probability), style: "number" },
  { key: "observed", title: "Observed", show: ({ observed }) => (observed in COLOURS ? badge(observed) : observed) },
].filter(({ key }) => turns.some((turn) => turn[key] !== ""));

function showPage(page) {
  const query = byId("filter").value.trim().toLowerCase();
  const isType = Object.keys(COLOURS).some((type) => type.toLowerCase() === query);
  const matches = (turn) => isType
    ? turn.type.toLowerCase() === query || turn.id.toLowerCase() === query
    : `${turn.id}\n${turn.residues}`.toLowerCase().includes(query);
  const shown = query ? turns.filter(matches) : turns;
  const first = page * ROWS_PER_PAGE, last = Math.min(first + ROWS_PER_PAGE, shown.length);
  byId("turns").tBodies[0].replaceChildren(...shown.slice(first, last).map((turn) => {
    const cells = columns.map((column) => html("td", { class: column.style ?? "" }, column.show(turn)));
    const row = html("tr", { title: turn.id, tabindex: 0 }, ...cells);
    row.onclick = () => reveal(turn);
    row.onkeydown = (event) => event.key === "Enter" && reveal(turn);
    return row;
  }));
  byId("turns").parentElement.scrollTop = 0;
  byId("range").textContent = shown.length ? `${first + 1}–${last} of ${count(shown.length, "turn")}` : "No turns";
  Object.assign(byId("previous"), { disabled: page === 0, onclick: () => showPage(page - 1) });
  Object.assign(byId("next"), { disabled: last >= shown.length, onclick: () => showPage(page + 1) });
}

function sortBy({ key, style }, header) {
  const current = header.getAttribute("aria-sort");
  const descending = current ? current === "ascending" : key === "probability";
  for (const other of header.parentElement.children) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const compare = style === "number" ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  turns.sort((a, b) => (descending ? -1 : 1) * compare(a[key], b[key]));
  showPage(0);
}

function addTable() {
  for (const column of columns) {
    const header = html("th", { class: column.style ?? "" }, html("button", {}, column.title));
    header.onclick = () => sortBy(column, header);
    byId("turns").tHead.rows[0].append(header);
  }
  byId("filter").oninput = () => showPage(0);
  showPage(0);
}

// ---- The heading

function addSummary() {
  const residues = proteins.reduce((sum, protein) => sum + protein.sequence.length, 0);
  const untyped = turns.some((turn) => !turn.type) ? " It gives no types, so a run of turn residues is one entry." : "";
  byId("summary").textContent = `${count(turns.length, "turn")} in ${count(residues, "residue")}, predicted by ` +
    `betaturn with the model ${model}.${untyped} Positions count from 1 along the sequence.`;

  const tracks = proteins.flatMap((protein) => protein.layout.tracks);
  const types = new Set(tracks.flatMap((track) => track.turns.map((turn) => turn.type)));
  const badges = Object.keys(COLOURS).filter((type) => types.has(type)).map(badge);
  const key = (shape, text) => [svg("svg", { width: 28, height: 14 }, shape), text];
  if (badges.length) byId("legend").append("Types", ...badges);
  if (tracks.some((track) => track.secondary)) {
    byId("legend").append(...key(ribbon("H", 0, 28, 7), "helix"), ...key(ribbon("E", 0, 28, 7), "strand"));
  }
  byId("legend").append(...key(svg("path", { class: "threshold", d: "M0 7H28" }), `threshold ${decimal(threshold)}`));
}

addProteins();
addTable();
addSummary();
