import { go } from "../route";
import { capitalized } from "../ui/format";
import { Dialog, openDialog } from "../ui/overlays";
import { sections } from "./sections";

export function Shortcuts() {
  const shortcuts = {
    "/": "Find an instance",
    "j k": "Next and previous row",
    "← ↑ → ↓": "Pan the diagram",
    "+ - 0": "Zoom it, and fit it",
    ...Object.fromEntries(sections.map(({ key, name }) => [`g ${key}`, capitalized(name)])),
  };
  return (
    <Dialog title="Keyboard">
      <dl class="shortcuts">
        {Object.entries(shortcuts).map(([keys, meaning]) => (
          <div key={keys}>
            <dt>{meaning}</dt>
            <dd>
              {keys.split(" ").map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}

function moveAmongRows(by: number) {
  const rows = [...document.querySelectorAll("main tbody tr:has(a, button)")];
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[current + by]?.querySelector<HTMLElement>("a, button")?.focus();
}

const actions: Partial<Record<string, () => void>> = {
  "/": () => document.getElementById("find")?.focus(),
  "?": () => openDialog(<Shortcuts />),
  j: () => moveAmongRows(1),
  k: () => moveAmongRows(-1),
};

export function listenForShortcuts(): void {
  let previous = "";
  addEventListener("keydown", (event) => {
    const typing = document.activeElement?.matches("input, textarea, select");
    if (typing || document.querySelector("dialog[open]")) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const section = previous === "g" && sections.find(({ key }) => key === event.key);
    const act = section ? () => go(section.name) : actions[event.key];
    previous = event.key;
    if (!act) return;
    event.preventDefault();
    act();
  });
}
