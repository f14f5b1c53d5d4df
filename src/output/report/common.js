// The figures, and ways to word and show them. Users' text only ever becomes text nodes.

const byId = (id) => document.getElementById(id);
const fit = JSON.parse(byId("figures").textContent);
const corrected = fit.model === "degree-corrected";
const nested = fit.levels.length > 1;
const twoMode = fit.bipartite;
const skippedSearch = fit.options.init && !(fit.changes && fit.changes.graph_changed);
const searched = !skippedSearch &&
  (fit.options.nested || fit.options.min_blocks < fit.options.max_blocks);
const uncertain = fit.blocks > 1 && !fit.options.hard;
const MODEL_NAMES = { "bernoulli": "Bernoulli", "degree-corrected": "degree-corrected" };
const AS_GIVEN = "takes the other nodes' blocks as given";
const option = (name) => `\`${fit.spelt[name]}\``;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const element = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

// Right-to-left text would otherwise reorder its neighbours.
const usersText = (text) => element("bdi", {}, text);

function button(attributes, act, ...children) {
  const node = element("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", act);
  return node;
}

// Each is our own text, in which `this` is code; or a list of texts and nodes; or false for none.
function paragraphs(contents) {
  const withCode = (text) => text.split("`")
    .map((part, index) => (index % 2 ? element("code", {}, part) : part));
  return contents.filter(Boolean).map((content) =>
    element("p", {}, ...(Array.isArray(content) ? content : withCode(content))));
}

const addParagraphs = (id, contents) => byId(id).append(...paragraphs(contents));
const sentences = (...texts) => texts.filter(Boolean).join(" ");
const listItem = (name, detail) =>
  element("span", { class: "item" }, name, " ", element("small", {}, `(${detail})`));

const sum = (values) => values.reduce((total, value) => total + value, 0);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const ratio = (part, all) => (all > 0 ? part / all : null);

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const whole = (value) => WHOLE.format(Math.round(value) || 0).replace("-", "−");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

function figure(value, digits = 3) {
  if (value === null) return "–";
  if (Math.abs(value) >= 10 ** (digits - 1)) return whole(value);
  const rounded = Number(value.toPrecision(digits));
  const tiny = rounded !== 0 && Math.abs(rounded) < 1e-4;
  return (tiny ? rounded.toExponential() : String(rounded)).replace(/^-/, "−");
}

const times = (value) => (value === null ? "–" : `${figure(value, 2)}×`);

// Never 0% or 100% for a share that is not.
function percent(share) {
  if (share === null) return "–";
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return `${Number((100 * share).toFixed(share < 0.1 || share > 0.99 ? 1 : 0))}%`;
}

// The `count` items of the highest values, the highest first, and of equal ones the earliest. Only
// those are sorted by comparison, which for all of them would take most of a second.
function highest(items, valueOf, count) {
  const values = Float64Array.from(items, valueOf);
  const least = count < items.length ? values.slice().sort()[items.length - count] : -Infinity;
  const [above, tied] = [[], []];
  values.forEach((value, at) => value >= least && (value > least ? above : tied).push(at));
  above.sort((a, b) => (values[a] === values[b] ? a - b : values[b] - values[a]));
  return above.concat(tied).slice(0, count).map((at) => items[at]);
}

// The share of the nodes whose likeliest block has a probability above `least`.
function shareSurerThan(least) {
  const bins = fit.certainty.histogram;
  return sum(bins.slice(Math.round(least * bins.length))) / fit.nodes;
}
