// Selecting a gene, sample, branch or cluster, in every figure and table of its section.
const detail = document.getElementById("detail");
const parsedData = new WeakMap();
const getData = (node, name) => parsedData.get(node) ?? parsedData.set(node, JSON.parse(node.dataset[name])).get(node);
const getScope = (node) => node.closest(".panel, section");
const queryScope = (scope, selector) => [...scope.querySelectorAll(selector)].filter((node) => getScope(node) === scope);
let undoStack = [];

function createElement(name, text) {
  return Object.assign(document.createElement(name), { textContent: text });
}

function clearSelection() {
  for (const undo of undoStack.splice(0)) undo();
  detail.hidden = true;
}

function highlight(node, name = "highlighted") {
  node.classList.add(name);
  undoStack.push(() => node.classList.remove(name));
}

function showDetail(title, fields) {
  const lines = fields.map(([label, text]) => {
    const line = createElement("p", label ? ` ${text}` : text);
    line.className = String(text).length < 14 && label ? "brief" : "";
    if (label) line.prepend(createElement("b", `${label}:`));
    return line;
  });
  detail.lastChild.replaceChildren(createElement("p", title), ...lines);
  detail.hidden = false;
}

function getRowFields(row) {
  const headers = getHeaders(row.closest("table"));
  const fields = [...row.cells].map((cell, index) => [headers[index], cell.matches("td") ? cell.textContent : ""]);
  return [...fields, ["All its edges to the query", row.dataset.detail]].filter(([, text]) => text);
}

function highlightRows(scope, kind, isSelected) {
  const rows = queryScope(scope, `[data-kind=${kind}] tr[data-key]`).filter((row) => isSelected(row.dataset.key));
  rows.forEach((row) => highlight(row));
  const frame = rows[0]?.closest(".scroll");
  const top = rows[0]?.offsetTop;
  if (frame && (top < frame.scrollTop || top > frame.scrollTop + frame.clientHeight - 40)) frame.scrollTop = top - 90;
  return rows;
}

function addOverlay(svg, className, path) {
  const shape = document.createElementNS(svg.namespaceURI, "path");
  shape.setAttribute("class", `overlay ${className}`);
  shape.setAttribute("d", path);
  svg.append(shape);
  undoStack.push(() => shape.remove());
}

const getBoxPath = (x0, y0, x1, y1) => `M${x0} ${y0}H${x1}V${y1}H${x0}Z`;
const getCirclePath = ([x, y], r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const listMarks = (scope) => queryScope(scope, "svg[data-marks]").flatMap((svg) => getData(svg, "marks").map((mark) => [svg, mark]));

// The half-open ranges of consecutive indices that satisfy `predicate`.
function findRanges(length, predicate) {
  const ranges = [];
  for (let index = 0; index < length; index++) {
    if (!predicate(index)) continue;
    if (ranges.at(-1)?.[1] === index) ranges.at(-1)[1]++;
    else ranges.push([index, index + 1]);
  }
  return ranges;
}

function outlineRows(svg, mark, predicate) {
  const [[x0, bottom], [x1, top]] = mark.points;
  const y = (row) => top + ((bottom - top) * row) / mark.keys.length;
  addOverlay(svg, "ring", findRanges(mark.keys.length, predicate).map(([a, b]) => getBoxPath(x0, y(a), x1, y(b))).join(""));
}

function selectGene(scope, key, name = key, description = "") {
  clearSelection();
  const rows = highlightRows(scope, "gene", (rowKey) => rowKey === key);
  for (const svg of queryScope(scope, "svg.network")) {
    const nodes = [...svg.querySelector(".nodes").children];
    const nodeIndex = nodes.findIndex((node) => node.dataset.key === key);
    if (nodeIndex < 0) continue;
    highlight(svg, "has-selection");
    highlight(nodes[nodeIndex]);
    for (const edge of svg.querySelectorAll(`[data-for~="${nodeIndex}"]`)) {
      highlight(edge);
      for (const end of edge.dataset.ends.split(" ")) highlight(nodes[end]);
    }
  }
  for (const [svg, mark] of listMarks(scope)) {
    if (mark.kind === "rows") outlineRows(svg, mark, (row) => mark.keys[row] === key);
  }
  showDetail(rows[0]?.querySelector("th").textContent ?? name, rows.length ? getRowFields(rows[0]) : [["", description]]);
}

function selectItems(scope, itemIndices, title) {
  clearSelection();
  const items = getData(scope, "items");
  const selected = new Set(itemIndices);
  const clusters = new Set(itemIndices.map((itemIndex) => items.clusters[itemIndex]));
  for (const [svg, mark] of listMarks(scope)) {
    if (mark.kind === "leaves") {
      const [[x0, y0], [x1, y1]] = mark.points;
      const x = (position) => x0 + ((x1 - x0) * position) / mark.order.length;
      const others = findRanges(mark.order.length, (position) => !selected.has(mark.order[position]));
      addOverlay(svg, "dimmer", others.map(([a, b]) => getBoxPath(x(a), y0, x(b), y1)).join(""));
    } else if (mark.kind === "points") {
      addOverlay(svg, "ring", itemIndices.map((itemIndex) => getCirclePath(mark.points[itemIndex], itemIndices.length > 300 ? 1 : 3.5)).join(""));
    } else if (mark.kind === "rows") outlineRows(svg, mark, (row) => clusters.has(mark.clusters[row]));
  }
  const facet = clusters.size === 1 ? items.facets[[...clusters][0] - 1] : "";
  for (const block of queryScope(scope, ".table")) {
    setFacet(block, facet);
    undoStack.push(() => setFacet(block, ""));
  }
  const names = itemIndices.map((itemIndex) => items.names[itemIndex]);
  const nameSet = new Set(names);
  const rows = highlightRows(scope, "item", (key) => nameSet.has(key));
  const clusterRows = highlightRows(scope, "cluster", (key) => clusters.has(Number(key)));
  const markers = clusterRows.length === 1 ? getRowFields(clusterRows[0]).filter(([label]) => label.startsWith("Best")) : [];
  if (!title) return showDetail(names[0], [...(rows.length ? getRowFields(rows[0]) : [["", facet]]), ...markers]);
  const sizes = [...clusters].sort((a, b) => a - b).map((cluster) => {
    return [items.facets[cluster - 1], itemIndices.filter((itemIndex) => items.clusters[itemIndex] === cluster).length];
  });
  const listed = names.slice(0, 200).join(", ") + (names.length > 200 ? " …" : "");
  showDetail(`${title}: ${names.length} ${items.noun}s`, [...(facet === title ? [] : sizes), ...markers, ["", listed]]);
}

function selectItem(scope, key) {
  if (scope.dataset.items) return selectItems(scope, [getData(scope, "items").names.indexOf(key)]);
  clearSelection();
  const [row] = highlightRows(scope, "item", (rowKey) => rowKey === key);
  if (row) showDetail(key, getRowFields(row));
}

function selectCluster(scope, cluster) {
  const items = getData(scope, "items");
  selectItems(scope, [...items.clusters.keys()].filter((itemIndex) => items.clusters[itemIndex] === cluster), items.facets[cluster - 1]);
}

function selectBranch(svg, branchIndex) {
  const marks = getData(svg, "marks");
  const branches = marks.find((mark) => mark.kind === "branches");
  const [start, size] = branches.spans[branchIndex];
  selectItems(getScope(svg), marks[0].order.slice(start, start + size), "A branch");
  addOverlay(svg, "ring", getCirclePath(branches.points[branchIndex], 5));
}

// Select a branch or point near the pointer, or else the leaf or row label under it.
function selectAtPointer(svg, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const [scope, marks] = [getScope(svg), getData(svg, "marks")];
  for (const mark of marks.filter(({ kind }) => kind === "branches" || kind === "points")) {
    const distances = mark.points.map(([a, b]) => Math.hypot(a - x, b - y));
    const nearest = distances.reduce((best, distance, index) => (distance < distances[best] ? index : best), 0);
    if (distances[nearest] < 7) return mark.kind === "points" ? selectItems(scope, [nearest]) : selectBranch(svg, nearest);
  }
  for (const mark of marks.filter(({ kind }) => kind === "leaves" || kind === "rows")) {
    const [[x0, y0], [x1, y1]] = mark.points;
    const [across, down] = [(x - x0) / (x1 - x0), (y - y1) / (y0 - y1)];
    if (mark.kind === "leaves" && across >= 0 && across < 1) return selectItems(scope, [mark.order[Math.floor(across * mark.order.length)]]);
    if (mark.kind === "rows" && across >= 1 && down >= 0 && down < 1) return selectGene(scope, mark.keys[Math.floor(down * mark.keys.length)]);
  }
  clearSelection();
}

// With the keyboard: right and left step through the leaves, down and up through the branches.
const cursors = new WeakMap();
function selectByKey(svg, key) {
  const marks = getData(svg, "marks");
  const isHorizontal = key === "ArrowRight" || key === "ArrowLeft";
  const order = isHorizontal ? marks[0].order ?? [...marks[0].points.keys()] : marks.find((mark) => mark.spans)?.spans;
  if (!order?.length) return false;
  const cursor = cursors.get(svg) ?? cursors.set(svg, { leaf: -1, branch: -1 }).get(svg);
  const axis = isHorizontal ? "leaf" : "branch";
  const next = cursor[axis] + (key === "ArrowRight" || key === "ArrowDown" ? 1 : -1);
  cursor[axis] = Math.min(Math.max(next, 0), order.length - 1);
  if (isHorizontal) selectItems(getScope(svg), [order[cursor[axis]]]);
  else selectBranch(svg, cursor[axis]);
  return true;
}

function expandPanel(panel) {
  const template = panel.querySelector(":scope > template");
  if (template) {
    template.replaceWith(template.content);
    observeTables(panel);
  }
  panel.open = true;
  return panel;
}

function openPanel(section, key) {
  const panel = [...section.querySelectorAll(".panel")].find((node) => node.dataset.panel === key);
  return panel && expandPanel(panel);
}

function selectRow(row) {
  const [scope, key] = [getScope(row), row.dataset.key];
  const kind = row.closest(".table").dataset.kind;
  if (kind === "gene") selectGene(scope, key);
  else if (kind === "item") selectItem(scope, key);
  else if (kind === "cluster") selectCluster(scope, Number(key));
  else {
    const panel = openPanel(scope, key);
    panel.scrollIntoView();
    panel.querySelector("summary").focus();
  }
}
