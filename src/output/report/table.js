// Tables. A column has a `heading`, and makes a row's `cell`. With a `value`, a number or null, it
// can be sorted by. A spreadsheet gets its `value`, or else its `text`.

const PAGE_ROWS = 100;

function numberColumn(heading, value, format = whole) {
  return { heading, value, cell: (row) => element("td", { class: "number" }, format(value(row))) };
}

function barColumn(heading, value, format, most) {
  const { cell } = numberColumn(heading, value, format);
  const bar = (row) =>
    ({ class: "number bar", style: `--share: ${100 * clamp(value(row) / most || 0, 0, 1)}%` });
  return { heading, value, cell: (row) => fill(cell(row), bar(row), []) };
}

// `content` gives a list of texts and nodes.
function wordsColumn(heading, text, content = (row) => [usersText(text(row))], style = "words") {
  return { heading, text, cell: (row) => element("td", { class: style }, ...content(row)) };
}

const headingOf = ({ value }, ...children) =>
  element("th", { scope: "col", ...(value ? { class: "number" } : {}) }, ...children);

const rowOf = (columns, row, current) => element("tr",
  row === current ? { "aria-current": "true" } : {}, ...columns.map((column) => column.cell(row)));

// All of a short table, in its given order.
function fixedTable(columns, rows, current) {
  const headings = columns.map((column) => headingOf(column, column.heading));
  return element("table", {}, element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows.map((row) => rowOf(columns, row, current))));
}

// Rows are arrays of text. Columns from `firstNumber` on are aligned as numbers.
function plainTable(headings, rows, firstNumber) {
  return fixedTable(headings.map((heading, at) => (at >= firstNumber
    ? numberColumn(heading, (row) => row[at], String)
    : wordsColumn(heading, (row) => row[at]))), rows);
}

// A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
function spreadsheetField(value) {
  if (typeof value !== "string") return value === null ? "" : String(value);
  return `"${value.replace(/^(?=\s*[-=+@＝＋－＠])/, "'").replace(/"/g, '""')}"`;
}

// The byte-order mark tells Excel that the file is UTF-8.
function saveSpreadsheet(name, columns, rows) {
  const line = (fields) => `${fields.map(spreadsheetField).join(",")}\r\n`;
  const lines = rows.map((row) => line(columns.map(({ value, text }) => (value || text)(row))));
  const head = line(columns.map(({ heading }) => heading.replace(/\u00a0/g, " ")));
  const file = new Blob(["\ufeff", head, lines.join("")], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  element("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// A table of any length, which shows a page of rows at a time. `options` has the `noun` for a row,
// the `file` to save it as, the column to `sortBy` at first and whether `rising`, and may have a
// `current` row and the number of `firstRows`.
class LongTable {
  constructor(id, columns, rows, options) {
    Object.assign(this, { columns, rows, firstRows: PAGE_ROWS, rising: false }, options);
    this.headings = columns.map((column) => headingOf(column, ...this.headingParts(column)));
    this.body = element("tbody", {});
    this.box = element("div", { class: "scroll" }, element("table", {},
      element("thead", {}, element("tr", {}, ...this.headings)), this.body));
    this.tally = element("span", {});
    const control = (act, name) => button({ class: "link controls" }, act, name);
    this.more = control(() => this.showMore(), "Show more");
    const save = () => saveSpreadsheet(this.file, columns, this.ordered(rows.length));
    byId(id).replaceChildren(this.box, element("p", { class: "note table-foot" }, this.tally,
      this.more, control(save, "Save as CSV")));
    this.show(this.firstRows);
    this.scrollTo(this.body.querySelector("[aria-current]"));
  }

  // Chromium prints no button in a heading that it repeats, so plain text stands in for it.
  headingParts(column) {
    if (!column.value) return [column.heading];
    return [
      button({ class: "link controls", title: "Sort" }, () => this.sort(column), column.heading),
      element("span", { "class": "printed", "data-text": column.heading }),
    ];
  }

  // Rows without a value come last, either way.
  ordered(count) {
    return highest(this.rows, (row) => {
      const value = this.sortBy.value(row);
      return value === null ? -Infinity : value * (this.rising ? -1 : 1);
    }, count);
  }

  show(count) {
    const { columns, current, rows } = this;
    const shown = this.ordered(count);
    const added = current && rows.includes(current) && !shown.includes(current) ? [current] : [];
    this.count = shown.length;
    this.body.replaceChildren();
    for (const row of shown.concat(added)) this.body.append(rowOf(columns, row, current));
    this.headings.forEach((heading, at) => (columns[at] === this.sortBy
      ? heading.setAttribute("aria-sort", this.rising ? "ascending" : "descending")
      : heading.removeAttribute("aria-sort")));
    this.more.hidden = shown.length === rows.length;
    this.tally.textContent = (this.more.hidden ? "" : `The first ${whole(shown.length)} of `) +
      `${counted(rows.length, this.noun)}${added.length ? ", and the chosen one" : ""}.`;
  }

  showMore() {
    const first = this.count;
    this.show(Math.max(2 * first, PAGE_ROWS));
    this.scrollTo(this.body.rows[first]);
  }

  sort(column) {
    this.rising = column === this.sortBy && !this.rising;
    this.sortBy = column;
    this.show(this.count);
    this.box.scrollTop = 0;
  }

  scrollTo(row) {
    if (row) this.box.scrollTop = row.offsetTop - this.box.clientHeight / 2;
  }
}
