// One search over every gene and sample, by any of its names.
const searchForm = document.getElementById("search");
const MAX_MATCHES = 8;
let indexPromise;

async function readIndex() {
  const bytes = Uint8Array.from(atob(searchForm.dataset.index), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const sections = await new Response(stream).json();
  return sections.flatMap(([anchor, result, kinds, keys, names, aliases, texts, panels]) =>
    keys.map((key, index) => ({
      anchor, key, kind: kinds[index], name: names[index], text: texts[index], panel: panels[index],
      result: sections.length > 1 ? result : "",
      primaryNames: [key, names[index]].map((word) => word.toLowerCase()),
      aliases: aliases[index].toLowerCase().split(" "),
    })),
  );
}

// Whether the Damerau–Levenshtein distance is at most 1.
function isNear(a, b) {
  if (Math.abs(a.length - b.length) > 1) return false;
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  const tailsMatch = (i, j) => a.slice(index + i) === b.slice(index + j);
  return tailsMatch(1, 1) || tailsMatch(1, 0) || tailsMatch(0, 1) || (a[index] === b[index + 1] && a[index + 1] === b[index] && tailsMatch(2, 2));
}

function goToEntry(entry) {
  const section = document.getElementById(entry.anchor);
  const scope = (entry.panel && openPanel(section, entry.panel)) || section;
  if (entry.kind === "item") selectItem(scope, entry.key);
  else selectGene(scope, entry.key, entry.name, entry.text);
  const row = scope.querySelector("tr.highlighted:not([hidden])");
  if (row) row.closest("details").open = true;
  (row ?? scope).scrollIntoView({ block: row ? "center" : "start" });
}

function createMatchButton(entry) {
  const button = createElement("button", ` ${entry.text}`);
  button.type = "button";
  button.prepend(createElement("b", entry.name === entry.key ? entry.name : `${entry.name} (${entry.key})`));
  button.append(createElement("small", entry.result));
  button.addEventListener("click", () => goToEntry(entry));
  return button;
}

async function search() {
  const entries = await (indexPromise ??= readIndex());
  const query = searchForm.querySelector("input").value.trim();
  const word = query.toLowerCase();
  const findMatches = (test) => (word ? entries.filter(test).slice(0, MAX_MATCHES) : []);
  let matches = [...findMatches((entry) => entry.primaryNames.includes(word)), ...findMatches((entry) => !entry.primaryNames.includes(word) && entry.aliases.includes(word))];
  const lines = [];
  if (word && !matches.length) {
    matches = findMatches((entry) => entry.primaryNames.some((name) => name.startsWith(word)));
    if (!matches.length) matches = findMatches((entry) => entry.primaryNames.some((name) => isNear(name, word)));
    lines.push(createElement("p", `${query} is unknown: no gene or sample here has that name.${matches.length ? " Nearest:" : ""}`));
  }
  document.getElementById("search-results").replaceChildren(...lines, ...matches.map(createMatchButton));
}

searchForm?.addEventListener("input", search);
searchForm?.addEventListener("submit", async (event) => {
  event.preventDefault();
  await search();
  document.querySelector("#search-results button:first-child")?.click();
});
