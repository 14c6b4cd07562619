// The page's modules that need no browser, on samples.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { EchoWatch } from "../../static/live/echo.js";
import { Outbox } from "../../static/live/outbox.js";
import { Gain, Resampler } from "../../static/live/signal.js";
import { clip } from "./support/browser.js";
import { peak, samples } from "./support/sound.js";

const tone = (hz, level, length, rate = 16000) => Float32Array.from({ length }, (_, at) => level * Math.sin((2 * Math.PI * hz * at) / rate));
const pieces = (all, size) => Array.from({ length: Math.ceil(all.length / size) }, (_, at) => all.subarray(at * size, (at + 1) * size));

function seeded(seed) {
  return (below) => (seed = (seed * 16807) % 2147483647) % below;
}

describe("the gain", () => {
  const settle = (gain, level) => pieces(tone(500, level, 100 * 1024), 1024).map((frame) => gain.apply(frame)).at(-1);

  test("brings loud and quiet microphones to one level, by at most 150 times", () => {
    for (const [level, wanted] of [[0.9, 0.22], [0.01, 0.22], [0.001, 0.15]]) {
      assert(Math.abs(peak(settle(new Gain(), level)) - wanted) < 0.005, `from ${level}`);
    }
  });

  test("leaves silence silent", () => {
    assert(peak(settle(new Gain(), 5e-5)) < 6e-5);
    assert.equal(peak(settle(new Gain(), 0)), 0);
  });

  test("does not flatten the first word after a quiet spell", () => {
    const gain = new Gain();
    settle(gain, 0.001);
    const word = gain.apply(tone(500, 0.5, 1024));
    assert(peak(word) <= 0.95);
    assert.equal(word.filter((sample) => Math.abs(sample) > 0.9).length, 0);
  });
});

describe("the fallback resampler", () => {
  const resample = (input, rate, size) => {
    const resampler = new Resampler(rate);
    return Float32Array.from(pieces(input, size).flatMap((piece) => resampler.push(piece).flatMap((frame) => [...frame])));
  };

  test("keeps speech as it is, in time", () => {
    for (const rate of [8000, 22050, 44100, 48000, 96000]) {
      const [got, wanted] = [resample(tone(3000, 0.5, rate, rate), rate, 1024), tone(3000, 0.5, 16000)];
      assert.equal(got.length, 15 * 1024);
      assert(peak(got.map((sample, at) => sample - wanted[at]).subarray(100)) < 0.005, `at ${rate}`);
    }
  });

  test("lets nothing over 8 kHz fold back into it", () => {
    for (const rate of [44100, 48000]) {
      for (const hz of [8200, 12000, 20000]) assert(peak(resample(tone(hz, 1, rate / 4, rate), rate, 1024).subarray(100)) < 0.001);
    }
  });

  test("gives the same however the input is cut", () => {
    const input = tone(440, 0.5, 20000, 44100);
    assert.deepEqual(resample(input, 44100, 7), resample(input, 44100, 20000));
  });
});

test("the send buffer gives the server every byte once and in order, or counts it as dropped", () => {
  let dropsSeen = 0;
  for (let seed = 1; seed <= 30; seed++) {
    const [random, outbox] = [seeded(seed * 7919), new Outbox()];
    // The audio is a count, in 32-bit words. `interpreted` is that of the sessions that have ended.
    let [count, session, interpreted] = [0, [], []];
    const capture = () => outbox.push(new Uint8Array(Uint32Array.from({ length: 512 }, () => count++).buffer));
    const send = () => {
      for (let pcm = outbox.next; pcm; pcm = outbox.next) {
        session.push(...new Uint32Array(pcm.slice().buffer));
        outbox.advance();
      }
    };
    const somewhereUnsettled = () => outbox.settled + 4 * random((outbox.sent - outbox.settled) / 4 + 1);
    const moves = [
      () => Array.from({ length: random(seed % 2 ? 10 : 200) }, capture),
      send,
      () => outbox.settle(somewhereUnsettled()),
      () => {
        session.length = somewhereUnsettled() / 4;
        outbox.rewind(session.length * 4);
      },
      () => {
        [interpreted, session] = [interpreted.concat(session.slice(0, outbox.settled / 4)), []];
        outbox.rebase();
      },
    ];
    for (let step = 0; step < 40; step++) {
      moves[random(moves.length)]();
      assert.equal(outbox.captured, outbox.sent + outbox.held + outbox.dropped);
      assert(outbox.held <= 320_000);
    }
    send();
    const all = interpreted.concat(session);
    assert(all.every((word, at) => at === 0 || word > all[at - 1]), `seed ${seed}`);
    assert.equal(all.length + outbox.dropped / 4, count, `seed ${seed}`);
    dropsSeen += outbox.dropped;
  }
  assert(dropsSeen > 0);
});

describe("the echo watch", () => {
  const LENGTH = 20 * 16000;
  const looped = (all, most = peak(all)) => Float32Array.from({ length: LENGTH }, (_, at) => all[at % all.length] / most);
  const voice = looped(samples(clip("en")));
  const speaker = looped(samples(clip("zh")));
  // A small loudspeaker, 300 ms late, in a room with hard walls.
  const room = samples(clip("en"), "highpass=400,aecho=1:1:7|19|31|53|87|140:0.6|0.5|0.5|0.4|0.3|0.2").subarray(0, samples(clip("en")).length);
  const loudspeaker = looped(room).map((_, at, all) => all[at - 4800] ?? 0);

  const hearsItself = (...parts) => hearsThis(voice, ...parts);

  function hearsThis(voice, ...parts) {
    const [watch, gain] = [new EchoWatch(), new Gain()];
    const heard = voice.map((_, at) => parts.reduce((sum, [sound, level]) => sum + (sound[at] ?? 0) * level, 0));
    return pieces(heard, 1024).slice(0, -1).some((frame, at) => watch.push(gain.apply(frame), voice.subarray(at * 1024, (at + 1) * 1024)));
  }

  test("notices a loudspeaker, on a quiet microphone or under the speaker too", () => {
    assert(hearsItself([loudspeaker, 0.3]));
    assert(hearsItself([loudspeaker, 0.002]));
    assert(hearsItself([loudspeaker, 0.15], [speaker, 0.3]));
  });

  test("notices a loop of short phrases with long pauses", () => {
    const snatches = (sound, late) => sound.map((sample, at) => ((at - late) % 48000 < 12800 ? sample : 0));
    assert(hearsThis(snatches(voice, 0), [snatches(loudspeaker, 4800), 0.3]));
  });

  test("says nothing of headphones, even leaky ones in a pause", () => {
    assert(!hearsItself([speaker, 0.3]));
    assert(!hearsItself([speaker.subarray(0, LENGTH / 2), 0.3], [loudspeaker, 0.01]));
    assert(!hearsItself());
  });

  test("says nothing of a listener who repeats the voice's very words", () => {
    assert(!hearsItself([looped(samples(clip("en"), "asetrate=13500,aresample=16000,adelay=400")), 0.3]));
  });
});
