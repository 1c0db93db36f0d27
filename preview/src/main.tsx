import { render } from "preact";
import { openPage } from "./state/opening";
import { App } from "./views/App";
import "./styles/index.css";

await openPage(JSON.parse(document.querySelector("#opening")?.textContent ?? "{}"));
render(<App />, document.querySelector("#app") as Element);
