import { HistoryPage } from "./page.js";

if (location.protocol !== "file:") new HistoryPage();
