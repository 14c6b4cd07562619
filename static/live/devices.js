import { $select, fillSelect } from "../shared/dom.js";
import { t } from "../shared/words.js";

/** @import { Settings } from "./settings.js" */

/** @param {HTMLSelectElement} select @param {MediaDeviceInfo[]} devices @param {string} chosen */
function renderDevices(select, devices, chosen) {
  // Until the microphone has been allowed once, devices have no names.
  const named = devices.filter(({ deviceId, label }) => label && deviceId && deviceId !== "default");
  const options = [new Option(t("defaultDevice"), ""), ...named.map(({ label, deviceId }) => new Option(label, deviceId))];
  fillSelect(select, options, named.some(({ deviceId }) => deviceId === chosen) ? chosen : "");
}

/** Fills the two menus, and returns the microphones. @param {() => Settings} settings Asked once the list has come. */
export async function listDevices(settings) {
  const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
  const [inputs, outputs] = ["audioinput", "audiooutput"].map((kind) => devices.filter((device) => device.kind === kind));
  renderDevices($select("#microphone"), inputs, settings().microphone);
  renderDevices($select("#output"), outputs, settings().output);
  return inputs;
}
