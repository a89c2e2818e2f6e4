function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.children) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent; // empty ones last
    if (heading.classList.contains("number")) return sign * (a.dataset.value - b.dataset.value);
    return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  });
  body.append(...rows);
}

function makeInteractive(figure) {
  const svg = figure.querySelector("svg");
  const facts = figure.querySelector("figcaption p");
  const [hint, whole, view] = [facts.textContent, svg.getAttribute("viewBox"), svg.viewBox.baseVal];
  let dragged = 0;

  function choose(node) {
    const near = new Set([node?.dataset.number]);
    for (const edge of svg.querySelectorAll(".edge")) {
      const ends = edge.dataset.ends.split(" ");
      const touches = ends.includes(node?.dataset.number);
      if (touches) ends.forEach((end) => near.add(end));
      edge.classList.toggle("faded", Boolean(node) && !touches);
    }
    for (const other of svg.querySelectorAll(".node")) {
      other.classList.toggle("faded", Boolean(node) && !near.has(other.dataset.number));
      other.classList.toggle("chosen", other === node);
    }
    facts.textContent = node ? node.querySelector("title").textContent : hint;
  }

  function zoom(factor) {
    if (!factor) return svg.setAttribute("viewBox", whole);
    view.x += (view.width * (1 - factor)) / 2;
    view.y += (view.height * (1 - factor)) / 2;
    view.width *= factor;
    view.height *= factor;
  }

  let last = null;
  svg.addEventListener("pointerdown", (event) => ([last, dragged] = [event, 0]));
  svg.addEventListener("pointermove", (event) => {
    if (!event.buttons || !last) return;
    const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const scale = svg.getScreenCTM().a;
    view.x -= x / scale;
    view.y -= y / scale;
    dragged += Math.abs(x) + Math.abs(y);
    last = event;
  });
  addEventListener("pointerup", () => (last = null));
  svg.addEventListener("click", (event) => dragged < 5 && choose(event.target.closest(".node")));
  svg.addEventListener("keydown", (event) => event.key === "Enter" && choose(event.target.closest(".node")));
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return; // a plain wheel scrolls the page
    event.preventDefault();
    zoom(event.deltaY > 0 ? 1.1 : 0.9);
  });
  for (const button of figure.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
  }
}

for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
document.querySelectorAll(".drawing").forEach(makeInteractive);
