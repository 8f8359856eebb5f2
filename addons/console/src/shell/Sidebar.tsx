import { useLayoutEffect, useState } from "preact/hooks";
import { total, useCatalog } from "../api/catalog";
import { call, signOut } from "../api/client";
import logo from "../logo.svg";
import { go, href, oneOf } from "../route";
import { capitalized, compact } from "../ui/format";
import { Icon, IconButton } from "../ui/Icon";
import { openDialog } from "../ui/overlays";
import { sections } from "./sections";
import { Shortcuts } from "./shortcuts";

/** `#17` is an id. `17` is a business key if an instance has that, and else an id. */
async function find(businessKey: string) {
  const id = /^#?(\d+)$/.exec(businessKey)?.[1];
  const among = (state: "unfinished" | "ended") =>
    call("get", "/api/instances", { query: { businessKey, among: state, limit: 2 } });
  let found = await among("unfinished");
  // History has no index by business key, so it is searched last.
  if (found.length === 0 && !id) found = await among("ended");
  const only = found.length < 2 && (found[0]?.id ?? id);
  if (only) go(`instances/${only}`);
  else go("instances", { businessKey, state: found[0]?.ended === null ? "" : "all" });
}

function Find() {
  const [text, setText] = useState("");
  return (
    <form
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        const sought = text.trim();
        if (sought) find(sought).catch(() => go("instances", { businessKey: sought }));
        setText("");
      }}
    >
      <Icon name="search" />
      <input
        id="find"
        aria-label="Find an instance by business key or id"
        placeholder="Business key or id"
        autocomplete="off"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
    </form>
  );
}

const themeKey = "signalbox-theme";
const nextTheme = { system: "dark", dark: "light", light: "system" } as const;

function ThemeButton() {
  const [theme, setTheme] = useState<keyof typeof nextTheme>(
    () => oneOf(["light", "dark"], localStorage.getItem(themeKey) ?? "") ?? "system",
  );
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem(themeKey, theme);
  }, [theme]);
  const label = `Theme: ${theme}. Change to ${nextTheme[theme]}`;
  return <IconButton icon="theme" label={label} onClick={() => setTheme(nextTheme[theme])} />;
}

export function Sidebar({ current }: { current: string }) {
  const incidents = total(useCatalog().all, "incidents");
  return (
    <aside class="sidebar">
      <a class="brand" href={href("")}>
        <img src={logo} alt="" />
        Signalbox
      </a>
      <Find />
      <nav aria-label="Sections">
        {sections.map(({ name, icon }) => (
          <a key={name} href={href(name)} aria-current={name === current && "page"}>
            <Icon name={icon} />
            {capitalized(name)}
            {name === "incidents" && incidents > 0 && (
              <span class="badge danger">{compact(incidents)}</span>
            )}
          </a>
        ))}
      </nav>
      <footer>
        <ThemeButton />
        <IconButton icon="keyboard" label="Keyboard" onClick={() => openDialog(<Shortcuts />)} />
        <IconButton icon="leave" label="Sign out" onClick={() => void signOut()} />
      </footer>
    </aside>
  );
}
