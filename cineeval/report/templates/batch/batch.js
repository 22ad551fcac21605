// Sorting for every table, and for the videos also filters and pages, which are kept while the tab lives.

const PAGE_ROWS = 100;
const byText = new Intl.Collator(document.documentElement.lang, { numeric: true }).compare;
const items = document.getElementById("items");
const search = document.getElementById("filter");
const chips = [...document.querySelectorAll("[data-flag]")];
const asWritten = new Map([...document.querySelectorAll(".sortable")].map((table) => [table, [...table.tBodies[0].rows]]));
const texts = new Map(); // of each row, read once
const view = { words: "", flags: {}, sort: null, rows: PAGE_ROWS, scroll: 0 };

// `sort` is a column and 1 or -1; without it, the rows go back to the order that they were written in.
function sortTable(table, sort) {
  const headings = [...table.tHead.rows[0].cells];
  const [column, sign] = sort ?? [];
  headings.forEach((each, at) => (each.ariaSort = at !== column ? null : sign > 0 ? "ascending" : "descending"));
  let rows = asWritten.get(table);
  if (headings[column]) {
    const isNumber = headings[column].classList.contains("number");
    const keyOf = (cell) => (isNumber ? cell.dataset.value : (cell.dataset.text ?? cell.textContent));
    const keyed = rows.map((row) => ({ row, key: keyOf(row.cells[column]) }));
    // A cell with no value goes last in either direction.
    keyed.sort((a, b) => !a.key - !b.key || sign * (isNumber ? a.key - b.key : byText(a.key, b.key)));
    rows = keyed.map(({ row }) => row);
  }
  table.tBodies[0].replaceChildren();
  table.tBodies[0].append(...rows);
}

function showVideos(most = view.rows) {
  const words = view.words.toLowerCase().split(/\s+/).filter(Boolean);
  const flags = Object.values(view.flags);
  const textOf = (row) => texts.get(row) ?? texts.set(row, row.textContent.toLowerCase()).get(row);
  const hasFlag = (row, flag) => row.getAttribute("data-flags").split(" ").includes(flag);
  let [found, above] = [0, null];
  for (const row of [...items.tBodies[0].children]) {
    const matches = flags.every((flag) => hasFlag(row, flag)) && words.every((word) => textOf(row).includes(word));
    const shown = matches && ++found <= most;
    if (row.hidden === shown) row.hidden = !shown;
    if (!shown) continue;
    for (const image of row.querySelectorAll("img:not([src])")) image.src = image.dataset.src;
    row.classList.toggle("seed", row.dataset.prompt === above?.dataset.prompt);
    above = row;
  }
  for (const chip of chips) chip.ariaPressed = flags.includes(chip.dataset.flag);
  document.getElementById("count").value = `${Math.min(found, most)} / ${found}`;
  document.getElementById("more").hidden = found <= most;
  document.getElementById("clear").hidden = !flags.length && !words.length;
}

function remember() {
  try {
    sessionStorage.setItem(location.pathname, JSON.stringify({ ...view, scroll: scrollY }));
  } catch {} // storage is switched off, so the view is not kept
}

function change(changes) {
  Object.assign(view, { rows: PAGE_ROWS }, changes);
  showVideos();
  remember();
}

for (const heading of document.querySelectorAll(".sortable thead th:has(button)")) {
  heading.addEventListener("click", () => {
    const sign = { ascending: -1, descending: 0 }[heading.ariaSort] ?? 1;
    const [table, sort] = [heading.closest("table"), sign ? [heading.cellIndex, sign] : null];
    sortTable(table, sort);
    if (table === items) change({ sort });
  });
}
for (const chip of chips) {
  chip.addEventListener("click", () => {
    const { [chip.dataset.group]: pressed, ...flags } = view.flags;
    if (pressed !== chip.dataset.flag) flags[chip.dataset.group] = chip.dataset.flag;
    change({ flags });
  });
}
search.addEventListener("input", () => change({ words: search.value }));
document.getElementById("clear").addEventListener("click", () => change({ words: (search.value = ""), flags: {} }));
document.getElementById("more").addEventListener("click", () => change({ rows: view.rows + 2 * PAGE_ROWS }));
addEventListener("pagehide", remember);
addEventListener("beforeprint", () => showVideos(Infinity));
addEventListener("afterprint", () => showVideos());

try {
  Object.assign(view, JSON.parse(sessionStorage.getItem(location.pathname)));
} catch {} // as in remember()
// The batch may have been run again since, and have no such fault any more.
view.flags = Object.fromEntries(Object.entries(view.flags).filter(([, flag]) => chips.some((chip) => chip.dataset.flag === flag)));
search.value = view.words;
if (view.sort) sortTable(items, view.sort);
showVideos();
if (view.scroll) scrollTo(0, view.scroll);
