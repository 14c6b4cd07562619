import { explain } from "../shared/cause.js";
import { $, setAttribute, setText } from "../shared/dom.js";
import { t } from "../shared/words.js";
import { Glossary } from "./glossary.js";

/** @import { Status } from "../shared/protocol.js" */

/** The glossary's panel. */
export class GlossaryEditor {
  static MOST_FILE_BYTES = 4 << 20;

  #area = /** @type {HTMLTextAreaElement} */ ($("#terms"));
  /** What the last file took the place of. */
  #replaced = "";
  /** @type {Glossary["fault"]} */
  #fileFault = null;
  /** @type {Glossary["fileTerms"] | null} */
  #listed = null;
  #glossary;

  /** @param {Glossary} glossary */
  constructor(glossary) {
    this.#glossary = glossary;
    const picker = /** @type {HTMLInputElement} */ ($("#terms-file"));
    this.#area.oninput = () => this.#edit(this.#area.value);
    $("#load-terms").onclick = () => picker.click();
    picker.onchange = () => {
      if (picker.files?.length) void this.#loadFile(picker.files[0]);
      // Or the same file could not be chosen again once it is mended.
      picker.value = "";
    };
    $("#undo-load").onclick = () => {
      this.#replaceWith(this.#replaced);
      this.#replaced = "";
      this.#area.focus();
    };
    $("#go-to-line").onclick = () => this.#selectLine(this.#faultyLine);
    $("#glossary").addEventListener("beforetoggle", () => (this.#fileFault = null));
  }

  /** @param {Status | null} status Null while there is no connection. */
  render(status) {
    const { typed, terms, fileTerms } = this.#glossary;
    const fault = this.#fileFault ?? this.#glossary.fault;
    if (this.#area.value !== typed) this.#area.value = typed;
    setAttribute(this.#area, "aria-invalid", Boolean(this.#glossary.fault));
    if (fault) setAttribute($("#open-glossary"), "aria-describedby", "verdict");
    else $("#open-glossary").removeAttribute("aria-describedby");

    let count = t(/** @type {const} */ (["noTerms", "oneTerm"])[terms] ?? "terms", terms);
    if (this.#glossary.fault) count = terms ? t("earlierTerms", count) : "";
    else if (fileTerms.length && !terms) count = "";
    const { words, said } = explain(fault?.why, fault?.message ?? "");
    const lines = [fault ? t(fault.words) : "", words || said, status ? count : t("termsUnchecked")];
    lines.forEach((line, at) => setText($("#verdict").children[at], line));

    $("#file-terms").hidden = !fileTerms.length;
    setText($("#file-terms summary"), t("fileTerms", fileTerms.length));
    if (this.#listed !== fileTerms) $("#file-terms pre").textContent = fileTerms.map((entry) => Object.values(entry).join(" → ")).join("\n");
    this.#listed = fileTerms;

    const unused = status?.glossary === false ? t("glossaryUnused", status.engine) : "";
    setText($("#glossary-unused"), unused);
    $("#glossary-unused").hidden = !unused;
    $("#undo-load").hidden = !this.#replaced;
    $("#go-to-line").hidden = !this.#faultyLine;
    setText($("#go-to-line"), t("goToLine", this.#faultyLine));
  }

  get #faultyLine() {
    return this.#glossary.fault?.why?.line ?? 0;
  }

  /** @param {string} text */
  #edit(text) {
    this.#fileFault = null;
    this.#glossary.edit(text);
  }

  /** Through the area, which has its own way with the ends of lines. @param {string} text */
  #replaceWith(text) {
    this.#area.value = text;
    this.#edit(this.#area.value);
  }

  /** The server reads it, as it does --glossary. @param {File} file */
  async #loadFile(file) {
    if (file.size > GlossaryEditor.MOST_FILE_BYTES) return void (this.#fileFault = { words: "fileTooLarge" });
    const answer = await fetch("/api/glossary", { method: "POST", body: file }).then((reply) => reply.json()).catch(() => null);
    if (!answer) this.#fileFault = { words: "termsUnchecked" };
    else if (answer.why) this.#fileFault = { words: "fileNotLoaded", why: answer.why };
    else if (!Glossary.fits(answer.table)) this.#fileFault = { words: "fileTooLarge" };
    else {
      this.#replaced = this.#glossary.typed;
      this.#replaceWith(answer.table);
    }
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
