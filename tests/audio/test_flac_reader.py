import io

import av
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hydrobeam.audio import open_audio
from tests.audio.recordings import harp_chunk, id3_tag, noise, read_all, with_ffmpeg, with_libsndfile, zeroed

SOURCE = noise(100_000, 2)
CONTENT = with_libsndfile(SOURCE, 8000, "FLAC", "PCM_16")
BLOCK = 4096


def claiming(frames):
    packed = int.from_bytes(CONTENT[18:26]) >> 36 << 36 | frames
    return CONTENT[:18] + packed.to_bytes(8) + CONTENT[26:]


def frame_offset(number):
    with av.open(io.BytesIO(CONTENT)) as container:
        return [packet.pos for packet in container.demux()][number]


@pytest.mark.parametrize(
    "content",
    [
        CONTENT,
        claiming(0),
        id3_tag(bytes(3000)) + CONTENT + b"TAG" + b"x" * 125,
        CONTENT + bytes(100_000),
        with_libsndfile(SOURCE, 600, "FLAC", "PCM_24"),
        with_ffmpeg(SOURCE, 768_000, "flac", "flac"),
    ],
    ids=["plain", "unknown length", "tags", "unwritten space", "24 bits", "768 kHz"],
)
def test_sound_files(saved, content):
    samples, reader = read_all(saved(content))
    assert_array_equal(samples, SOURCE)
    assert reader.warnings == []


@pytest.mark.parametrize("source", [np.zeros((50_000, 1)), noise(1), noise(BLOCK), noise(9000, 8)], ids=np.size)
def test_edge_shapes(saved, source):
    samples, reader = read_all(saved(with_libsndfile(source, 8000, "FLAC", "PCM_16")))
    assert_array_equal(samples, source)
    assert reader.warnings == []


@pytest.mark.parametrize("claim", [1000, 10**9])
def test_a_false_length(saved, claim):
    samples, reader = read_all(saved(claiming(claim)))
    assert_array_equal(samples, SOURCE)
    assert "unfinished" in reader.warnings[0]


def test_a_cut_file_keeps_its_whole_frames(saved):
    samples, reader = read_all(saved(CONTENT[: frame_offset(10) + 3000]))
    assert_array_equal(samples, SOURCE[: 10 * BLOCK])
    assert "truncated" in reader.warnings[0]


@pytest.mark.parametrize(
    ("content", "lost"),
    [
        (zeroed(CONTENT, (frame_offset(10) + 900) / len(CONTENT)), (10, 11)),
        (zeroed(CONTENT, (frame_offset(10) - 100) / len(CONTENT)), (9, 11)),
        (zeroed(CONTENT, (frame_offset(0) + 900) / len(CONTENT)), (0, 1)),
        (CONTENT[: frame_offset(5)] + CONTENT[frame_offset(8) :], (5, 8)),
        (CONTENT[: frame_offset(5) + 77] + CONTENT[frame_offset(8) + 99 :], (5, 9)),
    ],
    ids=["in a frame", "over a header", "first frame", "frames removed", "bytes removed"],
)
def test_damage_is_silence_and_shifts_nothing(saved, content, lost):
    expected = SOURCE.copy()
    expected[lost[0] * BLOCK : lost[1] * BLOCK] = 0
    samples, reader = read_all(saved(content))
    assert_array_equal(samples, expected)
    assert reader.warnings[0].startswith(f"damaged near {lost[0] * BLOCK / 8000:.1f} s")
    with open_audio(saved(content)) as reader:
        for start in range(0, 90_000, 7001):
            assert_array_equal(reader.read(start, start + 9000), expected[start : start + 9000])


def test_joined_files_are_reported(saved):
    assert "joined" in read_all(saved(CONTENT * 2))[1].warnings[0]


def test_xflac_keeps_its_duty_cycle(saved):
    block = b"riff" + harp_chunk([(0, 40_000), (600, 60_000)], channels=2)
    _, reader = read_all(saved(CONTENT[:42] + b"\2" + len(block).to_bytes(3) + block + CONTENT[42:]))
    assert [(*segment[:2], segment.clock.minute) for segment in reader.segments] == [
        (0, 40_000, 0),
        (40_000, 100_000, 10),
    ]
