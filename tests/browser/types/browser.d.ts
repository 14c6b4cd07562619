// What the page uses, and TypeScript's own description of the browser lacks.

interface Window {
  __diag(): object;
}

interface AudioContext {
  setSinkId?(deviceId: string): Promise<void>;
}

declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}

declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;
