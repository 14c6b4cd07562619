import { App } from "./app.js";
import { diagnose } from "./diagnostics.js";

if (location.protocol !== "file:") {
  const app = new App();
  window.__diag = () => diagnose(app);
}
