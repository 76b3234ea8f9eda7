// The table of contents, printing, and event dispatch.
const contents = document.querySelector("nav details");
const narrow = matchMedia("(max-width: 1050px)");
const collapseContents = () => (contents.open = !narrow.matches);
narrow.addEventListener("change", collapseContents);
collapseContents();
observeTables(document);
for (const svg of document.querySelectorAll("[data-items] svg[data-marks]")) svg.classList.add("linked");

function handleAction(event) {
  const findTarget = (selector) => event.target.closest(selector);
  if (findTarget("thead [role=button]")) sortBy(findTarget("th"));
  else if (findTarget(".copy")) copyTable(findTarget(".table"));
  else if (findTarget(".tsv")) saveTable(findTarget(".table"));
  else if (findTarget(".save")) saveFigure(findTarget(".save"));
  else if (findTarget(".close")) clearSelection();
  else if (findTarget("tr[data-key]") && (findTarget("button") || getSelection().isCollapsed)) selectRow(findTarget("tr"));
  else if (findTarget(".nodes g")) selectGene(getScope(findTarget("svg")), findTarget("g").dataset.key, findTarget("g").textContent);
  else if (findTarget("svg.linked")) selectAtPointer(findTarget("svg"), event);
  else if (findTarget("svg.network")) clearSelection();
  else if (findTarget("nav a")) collapseContents();
}

document.addEventListener("click", handleAction);
document.addEventListener("auxclick", (event) => event.button === 1 && event.target.closest(".save, .tsv") && handleAction(event));
document.addEventListener("input", ({ target }) => target.closest(".tools") && filterRows(target.closest(".table")));
document.addEventListener("toggle", ({ target }) => target.matches(".panel[open]") && expandPanel(target), true);
document.addEventListener("keydown", (event) => {
  const svg = event.target.matches(".frame") && event.target.querySelector("svg.linked");
  if (event.key === "Escape") clearSelection();
  else if (svg && event.key.startsWith("Arrow") && selectByKey(svg, event.key)) event.preventDefault();
  else if (event.target.matches("[role=button]") && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    handleAction(event);
  }
});

// Back navigation restores the inputs after this event, without an input event.
addEventListener("pageshow", () =>
  setTimeout(() => {
    for (const input of document.querySelectorAll(".tools input, .tools select")) {
      if (input.value) filterRows(input.closest(".table"));
    }
  }),
);

let collapsed = [];
addEventListener("beforeprint", () => {
  collapsed = [...document.querySelectorAll(".table:not([open]), .record:not([open])")];
  for (const details of collapsed) details.open = true;
});
addEventListener("afterprint", () => collapsed.forEach((details) => (details.open = false)));

const links = [...contents.querySelectorAll("a")];
function markCurrentSection() {
  const passed = (link) => document.querySelector(link.hash).getBoundingClientRect().top < 120;
  const current = links.findLast(passed) ?? links[0];
  for (const link of links) link.ariaCurrent = link === current ? "location" : null;
}
document.addEventListener("scroll", markCurrentSection, { passive: true });
markCurrentSection();
