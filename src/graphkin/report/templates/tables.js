// Sorting, filtering and exporting tables.
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });
const getRows = (block) => [...block.querySelector("tbody").rows];
const getHeaders = (block) =>
  [...block.querySelectorAll("th[scope=col]")].map((th) => `${th.dataset.group ?? ""} ${th.textContent}`.trim());

function sortBy(header) {
  const table = header.closest("table");
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = header.classList.contains("n")
    ? (a, b) => a.dataset.value - b.dataset.value
    : (a, b) => collator.compare(a.textContent, b.textContent);
  const cells = getRows(table).map((row) => row.cells[header.cellIndex]);
  const filled = cells.filter((cell) => cell.textContent).sort((a, b) => sign * compare(a, b));
  const empty = cells.filter((cell) => !cell.textContent); // last in either direction
  table.tBodies[0].replaceChildren(...[...filled, ...empty].map((cell) => cell.parentNode));
}

// A word must start a word of the row, so that "coherent" does not find "incoherent".
function filterRows(block) {
  const query = block.querySelector(".tools input")?.value.trim() ?? "";
  const facet = block.querySelector(".tools select")?.value ?? "";
  const words = query.split(/\s+/).filter(Boolean).map((word) => {
    return new RegExp(`(?<![\\p{L}\\p{N}])${word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}`, "iu");
  });
  const rows = getRows(block);
  for (const row of rows) {
    const text = words.length ? [...row.cells].map((cell) => (cell.hidden ? "" : cell.textContent)).join(" ") : "";
    row.hidden = !words.every((word) => word.test(text)) || (facet !== "" && row.dataset.facet !== facet);
  }
  const by = [facet, query && `“${query}”`].filter(Boolean).join(" and ");
  const visibleCount = rows.filter((row) => !row.hidden).length;
  block.querySelector("output").value = by && `${visibleCount} of ${rows.length} rows, filtered by ${by}`;
}

function setFacet(block, facet) {
  const select = block.querySelector(".tools select");
  if (!select || select.value === facet) return;
  select.value = [...select.options].some((option) => option.value === facet) ? facet : "";
  filterRows(block);
}

// Numbers keep their digits and a plain minus. Text that a spreadsheet would run is escaped.
function toTsv(block) {
  const escapeCell = (words) => {
    const safe = words.replace(/\s+/g, " ").replace(/^(?=\s*[=+\-@].)/, "'");
    return safe.includes('"') ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  const cells = (row) => [...row.cells].map((cell) => cell.dataset.value ?? escapeCell(cell.textContent));
  const rows = getRows(block).filter((row) => !row.hidden).map(cells);
  return [getHeaders(block).map(escapeCell), ...rows].map((row) => `${row.join("\t")}\n`).join("");
}

// Many systems hide scroll bars, so a table that overflows shows a hint.
const overflowObserver = new ResizeObserver((entries) => {
  const frames = entries.map(({ target }) => target.closest(".scroll"));
  const fits = frames.map((frame) => frame.scrollWidth <= frame.clientWidth + 1);
  frames.forEach((frame, index) => (frame.previousElementSibling.hidden = fits[index]));
});
function observeTables(root) {
  for (const node of root.querySelectorAll(".scroll, .scroll table")) overflowObserver.observe(node);
}
