// The figures, and ways to word and show them. Users' text only ever becomes text nodes.

const byId = (id) => document.getElementById(id);
const fit = JSON.parse(byId("figures").textContent);
const corrected = fit.model === "degree-corrected";
const nested = fit.levels.length > 1;
const searched = fit.options.nested || fit.diagnostics.below_block_limit.holds !== null;
const MODEL_NAMES = { "bernoulli": "Bernoulli", "degree-corrected": "degree-corrected" };

// The level that the map and the table of blocks show: see showLevel. A large one has figures only
// for its largest blocks.
const view = { number: fit.overview, level: fit.by_level[fit.overview], shown: 0 };

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const element = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

function addParagraphs(id, texts) {
  const withOptions = (text) => text.split(/(--[a-z]+|sbm-[a-z]+)/)
    .map((part, index) => (index % 2 ? element("code", {}, part) : part));
  byId(id).append(...texts.filter(Boolean).map((text) => element("p", {}, ...withOptions(text))));
}

// Rows are arrays of text. Columns from `firstNumber` on are aligned as numbers.
function plainTable(headings, rows, firstNumber) {
  const row = (tag, texts) => element("tr", {}, ...texts.map((text, column) =>
    element(tag, column >= firstNumber ? { class: "number" } : {}, text)));
  return element("table", {}, row("th", headings), ...rows.map((texts) => row("td", texts)));
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const whole = (value) => WHOLE.format(value).replace("-", "−");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

function figure(value, digits = 3) {
  if (value === null) return "–";
  if (Math.abs(value) >= 10 ** (digits - 1)) return whole(value);
  const rounded = Number(value.toPrecision(digits));
  const tiny = rounded !== 0 && Math.abs(rounded) < 1e-4;
  return (tiny ? rounded.toExponential() : String(rounded)).replace(/^-/, "−");
}

// Never 0% or 100% for a share that is not.
function percent(share) {
  if (share === null) return "–";
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return `${Number((100 * share).toFixed(share < 0.1 || share > 0.99 ? 1 : 0))}%`;
}

function showTip(event, lines) {
  const tip = byId("tip");
  tip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
  tip.hidden = false;
  tip.style.left = "0";
  const beside = (at, size, room) => Math.max(at + 16 + size < room ? at + 16 : at - 16 - size, 0);
  tip.style.top = `${beside(event.clientY, tip.offsetHeight, window.innerHeight)}px`;
  tip.style.left = `${beside(event.clientX, tip.offsetWidth, window.innerWidth)}px`;
}

function hideTip() {
  byId("tip").hidden = true;
}

function withTip(node, lines) {
  node.addEventListener("pointermove", (event) => showTip(event, lines));
  node.addEventListener("pointerleave", hideTip);
  return node;
}

const checks = Object.values(fit.diagnostics).filter((check) => check.title);

// The share of the nodes whose likeliest block has a probability above `least`.
function shareSurerThan(least) {
  const bins = fit.certainty.histogram;
  return sum(bins.slice(Math.round(least * bins.length))) / fit.nodes;
}
