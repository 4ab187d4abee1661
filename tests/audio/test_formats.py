import csv
import io
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from hydrobeam import storage
from hydrobeam.audio import AUDIO_SUFFIXES, UnreadableAudio, open_audio
from tests.audio.recordings import harp_chunk, noise, read_all, sweep, wav, with_ffmpeg, with_libsndfile

SOURCE = sweep(2, 16_000, 2)
ENCODERS = {
    "xwav": lambda: wav(SOURCE, before=harp_chunk([(0, 16_000), (60, 16_000)], channels=2)),
    "rf64": lambda: with_libsndfile(SOURCE, 16_000, "RF64", "FLOAT"),
    "w64": lambda: with_libsndfile(SOURCE, 16_000, "W64", "PCM_24"),
    "aiff": lambda: with_libsndfile(SOURCE, 16_000, "AIFF", "PCM_24"),
    "flac": lambda: with_libsndfile(SOURCE, 16_000, "FLAC", "PCM_16"),
    "mp3": lambda: with_libsndfile(SOURCE, 16_000, "MP3"),
    "vorbis": lambda: with_libsndfile(SOURCE, 16_000, "OGG", "VORBIS"),
    "opus": lambda: with_libsndfile(SOURCE, 16_000, "OGG", "OPUS"),
    "m4a": lambda: with_ffmpeg(SOURCE, 16_000, "ipod", "aac"),
    "webm": lambda: with_ffmpeg(SOURCE, 16_000, "webm", "libopus"),
    "wavpack": lambda: with_ffmpeg(SOURCE, 16_000, "wv", "wavpack"),
}


@cache
def encoded(name):
    return ENCODERS[name]()


@pytest.fixture
def watched_storage(monkeypatch):
    """Storage that counts the bytes read, and fails once they pass `limit`."""

    class Watched(io.FileIO):
        bytes_read, limit, error = 0, np.inf, ConnectionResetError

        def read(self, count):
            content = super().read(count)
            Watched.bytes_read += len(content)
            if Watched.bytes_read > Watched.limit:
                raise Watched.error("connection reset")
            return content

    monkeypatch.setattr(storage, "open_read", Watched)
    return Watched


@pytest.mark.parametrize(
    ("content", "suffix", "cause"),
    [
        (b"", ".wav", "empty file"),
        (b"\n<!DOCTYPE html><html>Not found</html>", ".mp3", "a web page, not audio"),
        (b"version https://git-lfs.github.com/spec/v1\n", ".wav", "Git LFS pointer"),
        (b"field notes\n", ".wav", "text, not audio"),
        (b"\0\5\x16\7" + bytes(99), ".wav", "macOS companion"),
        (wav(noise(0)), ".wav", "no samples"),
        (wav(noise(9))[:30], ".wav", "ends inside its header"),
        (wav(noise(80_000))[44:], ".raw", "no header, so sample rate and encoding are unknown"),
        (bytes(512) + wav(noise(8000))[44:], ".wav", "begins with zeros"),
        (wav(noise(1, 1025)), ".wav", "1,025 channels are over the limit"),
        (wav(noise(9), rate=10**8), ".wav", "over the limit of 10,000,000 Hz"),
        (wav(noise(9), rate=0), ".wav", "damaged header"),
        (with_ffmpeg(None, 0, "mp4", None, video=True), ".mp4", "no audio stream"),
        (encoded("m4a")[:5000], ".m4a", "moov"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause_and_no_path(saved, content, suffix, cause):
    location = saved(content, suffix)
    with pytest.raises(UnreadableAudio, match=cause) as refusal:
        open_audio(location)
    assert Path(location).name not in str(refusal.value)


@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{url}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile {name}\n",
        '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><Period><AdaptationSet mimeType="audio/mp4">'
        "<Representation><BaseURL>{url}</BaseURL></Representation></AdaptationSet></Period></MPD>",
    ],
    ids=["hls", "concat", "dash"],
)
@pytest.mark.parametrize("prefix", [b"", b"ID3\3\0\0\0\0\0\0"], ids=["plain", "behind a tag"])
def test_playlists_are_not_followed(saved, monkeypatch, tmp_path, playlist, prefix):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        text = playlist.format(
            url=f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3", name=Path(saved(encoded("mp3"))).name
        )
        with pytest.raises(UnreadableAudio):
            open_audio(saved(prefix + text.encode(), ".m3u8"))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("name", ENCODERS)
@pytest.mark.parametrize("error", [ConnectionResetError, RuntimeError])
def test_storage_errors_are_never_short_recordings(saved, watched_storage, name, error):
    expected, _ = read_all(saved(encoded(name)))
    watched_storage.error = error
    for limit in np.linspace(0, watched_storage.bytes_read - 1, 6):
        location = saved(encoded(name))
        watched_storage.bytes_read, watched_storage.limit = 0, limit
        with pytest.raises(OSError, match="connection reset"):
            read_all(location)
        watched_storage.limit = np.inf
        assert_array_equal(read_all(location)[0], expected)


@pytest.mark.parametrize(("format", "subtype"), [("WAV", "PCM_16"), ("FLAC", "PCM_16")])
def test_a_short_read_touches_little_of_a_long_file(saved, watched_storage, format, subtype):
    source = noise(4_000_000)
    content = with_libsndfile(source, 8000, format, subtype)
    with open_audio(saved(content)) as reader:
        assert_array_equal(reader.read(2_000_000, 2_024_000), source[2_000_000:2_024_000])
    assert watched_storage.bytes_read < len(content) / 20


@pytest.mark.parametrize("name", ["mp3", "m4a", "webm"])
def test_an_index_is_made_once_and_again_when_the_file_changes(saved, watched_storage, name):
    location = saved(encoded(name))
    open_audio(location).close()
    first, watched_storage.bytes_read = watched_storage.bytes_read, 0
    open_audio(location).close()
    assert watched_storage.bytes_read <= first - len(encoded(name))
    Path(location).write_bytes(with_libsndfile(SOURCE[:8000], 16_000, "MP3"))
    assert read_all(location)[1].frames == 8000


@pytest.mark.parametrize("name", ENCODERS)
def test_threads_and_other_file_systems_give_the_same_samples(saved, name):
    storage.write_bytes(f"memory://audio/{name}", encoded(name))
    expected, _ = read_all(f"memory://audio/{name}")
    storage.remove(f"memory://audio/{name}")
    with ThreadPoolExecutor(4) as pool:
        for samples, _ in pool.map(read_all, [saved(encoded(name))] * 4):
            assert_array_equal(samples, expected)


@pytest.mark.parametrize("name", ENCODERS)
def test_reads_are_fresh_arrays_within_bounds(saved, name):
    with open_audio(saved(encoded(name))) as reader:
        samples = reader.read(100, 200)
        assert (samples.dtype, samples.flags.c_contiguous) == (np.float32, True)
        kept = samples.copy()
        samples[:] = 7
        assert_array_equal(reader.read(100, 200), kept)
        assert reader.read(5, 5).shape == (0, 2)
        with pytest.raises(ValueError, match="not within"):
            reader.read(0, reader.frames + 1)


def assert_refused_or_sound(location):
    """What must hold for any bytes at all."""
    try:
        reader = open_audio(location)
    except UnreadableAudio:
        return
    with reader:
        stop = min(reader.frames, 1_000_000 // reader.channels)
        samples = reader.read(0, stop)
        assert samples.shape == (stop, reader.channels)
        assert np.isfinite(samples).all()
        assert_array_equal(reader.read(stop // 3, stop // 2), samples[stop // 3 : stop // 2])
        assert reader.read(reader.frames - 1, reader.frames).shape == (1, reader.channels)
        edges = [edge for segment in reader.segments for edge in segment[:2]]
        assert [0, *edges[1::2]] == [*edges[::2], reader.frames]


@pytest.mark.parametrize("name", ENCODERS)
@settings(max_examples=25)
@given(data=st.data())
def test_mutated_files(tmp_path, name, data):
    content = bytearray(encoded(name))
    places = st.integers(0, 200) | st.integers(0, len(content))
    for at, removed, added in data.draw(
        st.lists(st.tuples(places, st.none() | places, st.binary(max_size=8)), max_size=4)
    ):
        content[at : at + (len(added) if removed is None else removed)] = added
    path = tmp_path / str(hash(bytes(content)))
    path.write_bytes(content)
    assert_refused_or_sound(str(path))


@pytest.mark.reference
def test_reference_cases(reference_data):
    with open(reference_data / "cases/expected.csv", encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["file"].startswith("audio/") and row["outcome"] != "ignore"]
    assert rows
    for row in rows:
        location = str(reference_data / "cases" / row["file"])
        if row["outcome"] == "refuse":
            with pytest.raises(UnreadableAudio, match=row["note"].removeprefix("cause: ")):
                open_audio(location)
            continue
        samples, reader = read_all(location)
        assert (reader.sample_rate, reader.channels) == (int(row["sample_rate"]), int(row["channels"])), row
        seconds = pytest.approx(float(row["seconds"]), abs=float(row["seconds_tolerance"]) + 1e-9)
        assert reader.frames / reader.sample_rate == seconds, row
        for channel, tone in zip(samples.T, row["tone_hz"].split("|"), strict=False):
            peak = np.abs(np.fft.rfft(channel - channel.mean())).argmax() * reader.sample_rate / reader.frames
            assert not tone or peak == pytest.approx(float(tone), rel=0.02), row
        is_about_level = any(word in row["file"] for word in ("silence", "clipped", "dead"))
        assert bool(reader.warnings) == (row["outcome"] != "read" and not is_about_level), row


@pytest.mark.reference
@pytest.mark.parametrize("folder", ["field", "coarse", "watkins"])
def test_real_recordings_match_libsndfile(reference_data, capfd, folder):
    paths = [path for path in (reference_data / folder).rglob("*") if path.suffix in AUDIO_SUFFIXES]
    assert paths
    for path in paths:
        expected, rate = soundfile.read(path, dtype="float32", always_2d=True)
        capfd.readouterr()
        if not expected.size:
            with pytest.raises(UnreadableAudio, match="no samples"):
                open_audio(str(path))
            continue
        samples, reader = read_all(str(path))
        assert (reader.sample_rate, samples.shape) == (rate, expected.shape), path
        assert np.abs(samples - expected).max() <= (1e-4 if path.suffix == ".mp3" else 0), path
        assert not reader.warnings or "timing table" in reader.warnings[0], path
