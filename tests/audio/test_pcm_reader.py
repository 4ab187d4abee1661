import io
import struct
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_array_equal

from hydrobeam.audio import Segment, open_audio
from hydrobeam.audio.pcm import decode_pcm
from hydrobeam.audio.wav import read_wav_header
from tests.audio.recordings import chunk, harp_chunk, id3_tag, noise, read_all, wav, with_libsndfile

NOON = datetime(2023, 6, 14, 12, tzinfo=UTC)
CONTAINERS = [("WAV", "FILE"), ("WAV", "BIG"), ("WAVEX", "FILE"), ("RF64", "FILE"), ("W64", "FILE"), ("AIFF", "FILE")]


@pytest.mark.parametrize(("format", "endian"), [*CONTAINERS, ("CAF", "FILE"), ("AU", "FILE")])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW"])
def test_every_depth_matches_libsndfile(saved, format, endian, subtype):
    endian = "FILE" if subtype == "ULAW" else endian  # FFmpeg reads no compressed RIFX.
    subtype = subtype if soundfile.check_format(format, subtype, endian) else "PCM_S8"
    source = np.random.default_rng(0).uniform(-1, 1, (1001, 3))
    location = saved(with_libsndfile(source, 8000, format, subtype, endian=endian))
    samples, reader = read_all(location)
    assert_array_equal(samples, soundfile.read(location, dtype="float32")[0][:1001])
    assert (reader.sample_rate, reader.warnings, reader.segments) == (8000, [], (Segment(0, 1001),))


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "PCM_32"])
def test_little_endian_aiff(saved, subtype):
    assert_array_equal(
        read_all(saved(with_libsndfile(noise(99), 8000, "AIFF", subtype, endian="LITTLE")))[0], noise(99)
    )


@pytest.mark.parametrize("format", ["WAV", "AIFF"])
@pytest.mark.parametrize(("rate", "channels"), [(200, 1), (768_000, 2), (81_920, 256)])
def test_rates_and_channels(saved, format, rate, channels):
    samples, reader = read_all(saved(with_libsndfile(noise(50, channels), rate, format, "PCM_24")))
    assert reader.sample_rate == rate
    assert_array_equal(samples, noise(50, channels))


@pytest.mark.parametrize("claim", [0, 2, 4000, 10**9])
def test_a_false_size_is_ignored_with_a_warning(saved, claim):
    samples, reader = read_all(saved(wav(noise(8000), claim=claim)))
    assert_array_equal(samples, noise(8000))
    assert "unfinished" in reader.warnings[0]


def test_samples_that_look_like_a_chunk_are_still_samples(saved):
    source = noise(8000)
    source[2000:2004, 0] = np.frombuffer(b"abcd\x10\0\0\0", "<i2") / 32768
    assert_array_equal(read_all(saved(wav(source, claim=4000)))[0], source)


@pytest.mark.parametrize(("format", "endian"), CONTAINERS)
def test_a_cut_file_keeps_its_whole_frames(saved, format, endian):
    content = with_libsndfile(noise(1000, 2), 8000, format, "PCM_16", endian=endian)
    samples, reader = read_all(saved(content[:-401]))
    assert_array_equal(samples, noise(1000, 2)[:899])
    assert "truncated" in reader.warnings[0]


def test_an_unfinished_compressed_wav_is_recovered(saved):
    content = with_libsndfile(noise(8000), 8000, "WAV", "ULAW")
    at = content.index(b"data") + 4
    samples, reader = read_all(saved(content[:at] + struct.pack("<I", 100) + content[at + 4 :]))
    assert_array_equal(samples, read_all(saved(content))[0])
    assert "unfinished" in reader.warnings[0]


@pytest.mark.parametrize(
    "extras",
    [
        {"before": chunk(b"iXML", b"odd") + chunk(b"JUNK", bytes(5000))},
        {"before": chunk(b"iXML", b"odd")[:-1] + chunk(b"note", b"x")},
        {"after": chunk(b"wamd", b"odd") + chunk(b"note", b"even")},
        {"after": chunk(b"LIST", bytes(100))[:50]},
        {"after": id3_tag(b"x" * 99)},
        {"after": b"TAG" + b"x" * 125},
        {"after": bytes(400)},
        {"claim": 0xFFFFFFFF},
    ],
)
def test_metadata_is_not_audio(saved, extras):
    samples, reader = read_all(saved(wav(noise(500), **extras)))
    assert_array_equal(samples, noise(500))
    assert reader.warnings == []


def test_joined_files_are_reported(saved):
    assert "second WAV" in read_all(saved(wav(noise(500)) * 2))[1].warnings[0]


def test_a_size_that_wrapped_at_4_gib(saved):
    location = saved(wav(noise(500)))
    with open(location, "r+b") as file:  # Sparse, so it takes no space.
        file.seek(44 + 2**32)
        file.write(wav(noise(500, seed=1))[44:] + chunk(b"note", b"xy"))
    with open_audio(location) as reader:
        assert reader.frames == 2**31 + 500
        assert_array_equal(reader.read(2**31, reader.frames), noise(500, seed=1))


@pytest.mark.parametrize(("subtype", "huge"), [("FLOAT", 1e30), ("DOUBLE", 1e300)])
def test_unusable_values_become_zeros(saved, subtype, huge):
    source = np.array([[100.0], [np.nan], [np.inf], [-huge], [0.5]])
    with open_audio(saved(with_libsndfile(source, 8000, "WAV", subtype))) as reader:
        assert reader.read(0, 1).item() == 100
        assert reader.warnings == []
        for _ in range(2):
            assert reader.read(0, 5).ravel().tolist() == [100, 0, 0, 0, 0.5]
        assert len(reader.warnings) == 1


@pytest.mark.parametrize("version", [0, 1, 2])
def test_xwav_merges_contiguous_chunks_and_splits_at_gaps(saved, version):
    harp = harp_chunk([(0, 1500), (1.5, 500), (600.25, 1000)], version, channels=2)
    _, reader = read_all(saved(wav(noise(3000, 2), 1000, before=harp)))
    assert reader.segments == (Segment(0, 2000, NOON), Segment(2000, 3000, NOON + timedelta(seconds=600.25)))
    assert reader.warnings == []


@pytest.mark.parametrize(("frames", "stops"), [(1500, [1000, 1500]), (2500, [1000, 2000, 2500])])
def test_xwav_segments_cover_the_samples_that_are_there(saved, frames, stops):
    _, reader = read_all(saved(wav(noise(frames), 1000, before=harp_chunk([(0, 1000), (60, 1000)]))))
    assert [segment.stop_frame for segment in reader.segments] == stops
    assert "timing table" in reader.warnings[0]


def test_a_stream_that_cannot_seek():
    pipe = SimpleNamespace(read=io.BytesIO(wav(noise(100, 2), claim=0xFFFFFFFF, before=chunk(b"LIST", b"x"))).read)
    header = read_wav_header(pipe)
    assert (header.sample_rate, header.data_bytes) == (8000, None)
    assert_array_equal(decode_pcm(pipe.read(400), header.encoding, header.channels), noise(100, 2))


@pytest.mark.parametrize("format", ["WAV", "FLAC"])
def test_a_read_longer_than_one_step(saved, format):
    source = np.tile(noise(1001, 8), (2200, 1))
    with open_audio(saved(with_libsndfile(source, 8000, format, "PCM_16"))) as reader:
        assert np.array_equal(reader.read(5, reader.frames), source[5:])
