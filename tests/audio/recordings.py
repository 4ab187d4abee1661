"""Generated recordings, written by other encoders than the code under test."""

import io
import struct

import av
import numpy as np
import soundfile

from hydrobeam.audio import open_audio


def noise(frames, channels=1, seed=0):
    """16-bit values as floats, so that every lossless format holds them exactly."""
    return (np.random.default_rng(seed).integers(-9000, 9000, (frames, channels)) / 32768).astype(np.float32)


def sweep(seconds, rate=48_000, channels=1):
    """Never repeats, so a shift in time shows. The bursts make encoders switch block sizes."""
    time = np.arange(round(seconds * rate))[:, None] / rate
    tone = 0.3 * np.sin(2 * np.pi * (200 + 90 * np.arange(channels) + 40 * time) * time)
    return (tone + noise(len(time), channels) * np.where(time % 0.7 < 0.01, 0.5, 0.01)).astype(np.float32)


def with_libsndfile(samples, rate, format, subtype=None, **options):
    content = io.BytesIO()
    if subtype and subtype.startswith("PCM"):
        samples = (samples.astype(np.float64) * 2**31).astype(np.int32)
    with soundfile.SoundFile(content, "w", rate, samples.shape[1], subtype, format=format, **options) as file:
        for start in range(0, len(samples), 1 << 15):  # The Vorbis encoder puts a whole write on the stack.
            file.write(samples[start : start + (1 << 15)])
    return content.getvalue()


def with_ffmpeg(samples, rate, format, codec, *, video=False, bit_rate=None, options=None):
    content = io.BytesIO()
    with av.open(content, "w", format=format, options=options) as container:
        if video:
            pictures = container.add_stream("mpeg4", rate=25, width=32, height=32)
        if samples is not None:
            layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[samples.shape[1]]
            sound = container.add_stream(codec, rate=rate, layout=layout)
            if codec in ("wavpack", "tta"):  # Their default is 8 bits.
                sound.format = "s16p" if codec == "wavpack" else "s16"
            if bit_rate:
                sound.bit_rate = bit_rate
        if video:
            for _ in range(10):
                container.mux(pictures.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
            container.mux(pictures.encode(None))
        if samples is not None:
            for start in range(0, len(samples), 4096):
                piece = samples[start : start + 4096].reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(piece, format="flt", layout=layout)
                frame.sample_rate, frame.pts = rate, start
                container.mux(sound.encode(frame))
            container.mux(sound.encode(None))
    return content.getvalue()


def chunk(name, content):
    return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)


def wav(samples, rate=8000, *, claim=None, before=b"", after=b""):
    """16-bit WAV whose header may claim any size."""
    content = (samples * 32768).astype("<i2").tobytes()
    channels = samples.shape[1]
    layout = chunk(b"fmt ", struct.pack("<HHIIHH", 1, channels, rate, 0, 2 * channels % 65536, 16))
    size = struct.pack("<I", len(content) if claim is None else claim)
    return chunk(b"RIFF", b"WAVE" + layout + before + b"data" + size + content + after)


def harp_chunk(raw_chunks, version=1, channels=1):
    """From (seconds after noon on 14 June 2023, frames) pairs."""
    extra = bytes(4 * channels if version == 2 else 0)
    content = struct.pack("<B35xH18x", version, len(raw_chunks)) + extra
    for seconds, frames in raw_chunks:
        clock = (23, 6, 14, 12, int(seconds // 60), int(seconds % 60), round(seconds % 1 * 1000))
        content += struct.pack("<6BH4xI16x", *clock, 2 * channels * frames) + extra
    return chunk(b"harp", content)


def id3_tag(content):
    return b"ID3\3\0\0" + bytes(len(content) >> shift & 127 for shift in (21, 14, 7, 0)) + content


def zeroed(content, share=0.5, count=512):
    at = int(len(content) * share)
    return content[:at] + bytes(count) + content[at + count :]


def read_all(location):
    with open_audio(location) as reader:
        return reader.read(0, reader.frames), reader


def relative_error(samples, expected):
    return np.linalg.norm(samples - expected) / np.linalg.norm(expected)
