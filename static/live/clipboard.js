import { setText } from "../shared/dom.js";
import { t } from "../shared/words.js";

/** @import { Words } from "../shared/words.js" */

/** Copies `text`, and says on the button how that went. @param {HTMLElement} button @param {string} text */
export async function copyFrom(button, text) {
  setText(button, await navigator.clipboard.writeText(text).then(() => t("copied"), () => t("notCopied")));
  setTimeout(() => setText(button, t(/** @type {Words} */ (button.dataset.text))), 2000);
}
