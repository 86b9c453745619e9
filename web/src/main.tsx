import { render } from "preact";
import { ApiError } from "./api/client";
import { logIn } from "./api/login";
import { App } from "./app";
import { Unavailable } from "./components/status";
import "./styles/base.css";
import "./styles/components.css";
import "./styles/fleet.css";
import "./styles/graph.css";
import "./styles/lists.css";
import "./styles/whatif.css";
import "./styles/object.css";

// With a fixed --port, opening a new address changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());

logIn().then(
  () => render(<App />, document.body),
  (error) =>
    render(
      <main>
        <Unavailable error={ApiError.from(error)} />
      </main>,
      document.body,
    ),
);
