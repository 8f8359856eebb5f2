import { render } from "preact";
import { App } from "./shell/App";
import { listenForShortcuts } from "./shell/shortcuts";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/diagram.css";
import "./styles/pages.css";
import "./styles/tables.css";

// A link that carries a token is for the sign-in page, even if this browser has signed in before.
if (location.hash.startsWith("#token=")) location.replace(`sign-in${location.hash}`);
else render(<App />, document.body);

listenForShortcuts();
