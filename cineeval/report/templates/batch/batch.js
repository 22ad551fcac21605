"use strict";
const byText = new Intl.Collator(document.documentElement.lang, { numeric: true }).compare;

function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const isNumber = heading.classList.contains("number");
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: isNumber ? cell.dataset.value : (cell.dataset.text ?? cell.textContent) };
  });
  // A cell with no value goes last in either direction.
  keyed.sort((a, b) => !a.key - !b.key || sign * (isNumber ? a.key - b.key : byText(a.key, b.key)));
  table.tBodies[0].replaceChildren();
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}

for (const heading of document.querySelectorAll(".sortable thead th:has(button)")) {
  heading.addEventListener("click", () => sortBy(heading));
}

document.getElementById("filter").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const row of document.getElementById("items").tBodies[0].rows) {
    const text = `${row.cells[0].textContent} ${row.cells[1].textContent}`.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
});
