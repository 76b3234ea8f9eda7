// Exporting tables and figures from the page.
function download(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
}

function saveTable(block) {
  const title = block.querySelector("summary").firstChild.textContent;
  const name = title.toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? "table";
  download(new Blob([toTsv(block)], { type: "text/tab-separated-values" }), `${name}.tsv`);
}

async function copyTable(block) {
  await navigator.clipboard.writeText(toTsv(block));
  const button = block.querySelector(".copy");
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

async function saveFigure(button) {
  const svg = button.closest("figure").querySelector("svg").cloneNode(true);
  for (const node of svg.querySelectorAll(".overlay")) node.remove();
  const [width, height] = ["width", "height"].map((side) => Math.round((svg.viewBox.baseVal[side] * 300) / 72));
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0);
  canvas.toBlob((blob) => download(blob, button.dataset.download));
}
