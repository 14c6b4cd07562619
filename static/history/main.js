import { HistoryPage } from "./page.js";

new HistoryPage();
