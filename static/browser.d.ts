// What the pages use, and TypeScript's own description of the browser lacks.

interface Window {
  __diag(): object;
}

interface ImportMeta {
  /** crates/server/build.rs fills it in. */
  glob(pattern: string, options: { eager: true }): Record<string, any>;
}

interface Navigator {
  audioSession?: { type: string };
}

interface DisplayMediaStreamOptions {
  selfBrowserSurface?: "exclude";
  systemAudio?: "exclude";
  windowAudio?: "exclude";
  monitorTypeSurfaces?: "exclude";
}

interface MediaTrackConstraintSet {
  suppressLocalAudioPlayback?: boolean;
}

interface MediaTrackSettings {
  suppressLocalAudioPlayback?: boolean;
}

interface AudioContext {
  setSinkId?(deviceId: string): Promise<void>;
}

declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}

declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;
