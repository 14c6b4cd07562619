import { App } from "./app.js";
import { diagnose } from "./diagnostics.js";

const app = new App();
window.__diag = () => diagnose(app);
