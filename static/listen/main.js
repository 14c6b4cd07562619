import { Listener } from "./listener.js";
import { startOverlay } from "./overlay.js";

if (location.pathname.endsWith("/overlay")) startOverlay();
else if (location.protocol !== "file:") new Listener();
