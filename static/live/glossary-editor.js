import { $, setAttribute, setText } from "../shared/dom.js";
import { t } from "../shared/words.js";
import { Glossary } from "./glossary.js";

/** @import { Status } from "../shared/protocol.js" */

/** The glossary's panel. */
export class GlossaryEditor {
  #area = /** @type {HTMLTextAreaElement} */ ($("#terms"));
  /** What the last file took the place of. */
  #replaced = "";
  /** @type {Glossary["fault"]} */
  #fileFault = null;
  #glossary;

  /** @param {Glossary} glossary */
  constructor(glossary) {
    this.#glossary = glossary;
    const picker = /** @type {HTMLInputElement} */ ($("#terms-file"));
    this.#area.oninput = () => this.#edit(this.#area.value);
    $("#load-terms").onclick = () => picker.click();
    picker.onchange = () => {
      if (picker.files?.length) this.#loadFile(picker.files[0]);
      // Or the same file could not be chosen again once it is mended.
      picker.value = "";
    };
    $("#undo-load").onclick = () => {
      this.#edit(this.#replaced);
      this.#replaced = "";
      this.#area.focus();
    };
    $("#go-to-line").onclick = () => this.#selectLine(this.#faultyLine);
    $("#glossary").addEventListener("beforetoggle", () => (this.#fileFault = null));
  }

  /** @param {Status | null} status Null while there is no connection. */
  render(status) {
    const { typed, terms } = this.#glossary;
    const fault = this.#fileFault ?? this.#glossary.fault;
    if (this.#area.value !== typed) this.#area.value = typed;
    setAttribute(this.#area, "aria-invalid", Boolean(this.#glossary.fault));
    if (fault) setAttribute($("#open-glossary"), "aria-describedby", "verdict");
    else $("#open-glossary").removeAttribute("aria-describedby");

    let count = t(/** @type {const} */ (["noTerms", "oneTerm"])[terms] ?? "terms", terms);
    if (this.#glossary.fault) count = terms ? t("earlierTerms", count) : "";
    const lines = [fault ? t(fault.words) : "", fault?.message ?? "", status ? count : t("termsUnchecked")];
    lines.forEach((line, at) => setText($("#verdict").children[at], line));

    const unused = status?.glossary === false ? t("glossaryUnused", status.engine) : "";
    setText($("#glossary-unused"), unused);
    $("#glossary-unused").hidden = !unused;
    $("#undo-load").hidden = !this.#replaced;
    $("#go-to-line").hidden = !this.#faultyLine;
    setText($("#go-to-line"), t("goToLine", this.#faultyLine));
  }

  get #faultyLine() {
    return Number(this.#glossary.fault?.message?.match(/\bline (\d+)/)?.[1] ?? 0);
  }

  /** @param {string} text */
  #edit(text) {
    this.#fileFault = null;
    this.#glossary.edit(text);
  }

  /** @param {File} file */
  #loadFile(file) {
    // Unlike `file.text()`, this goes by a byte-order mark, and so reads Excel's Unicode Text.
    const reader = new FileReader();
    reader.onloadend = () => {
      const text = typeof reader.result === "string" ? reader.result : null;
      if (text === null || text.includes("\ufffd") || text.includes("\0")) this.#fileFault = { words: "fileNotText" };
      else if (!Glossary.fits(text)) this.#fileFault = { words: "fileTooLarge" };
      else {
        this.#replaced = this.#glossary.typed;
        // The area has its own way with the ends of lines.
        this.#area.value = text;
        this.#edit(this.#area.value);
      }
    };
    if (file.size > 2 * Glossary.MOST_BYTES) this.#fileFault = { words: "fileTooLarge" };
    else reader.readAsText(file);
  }

  /** @param {number} line From 1. */
  #selectLine(line) {
    const area = this.#area;
    const lines = area.value.split("\n");
    const end = lines.slice(0, line).join("\n").length;
    area.focus();
    area.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
    area.scrollTop = (area.scrollHeight * line) / lines.length - area.clientHeight / 2;
  }
}
