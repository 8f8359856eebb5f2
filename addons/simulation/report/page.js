/** @type {Run[]} */
const reported = JSON.parse(document.getElementById("runs")?.textContent ?? "[]");
const page = html("main");
document.body.append(page, tooltip);
let drawnWidth = 0;

function drawPage() {
  const width = Math.max(300, page.clientWidth - 90);
  if (width === drawnWidth) return;
  drawnWidth = width;
  const runs = reported;
  page.replaceChildren(
    html(
      "div",
      {},
      heading(runs),
      warnings(runs),
      tiles(runs),
      heatMaps(runs),
      messages(runs),
      cycleTimes(runs, width),
      overTime(runs, width),
      resourceTable(runs),
      elementTable(runs),
      notes(runs),
    ),
  );
}

drawPage();
addEventListener("resize", drawPage);
