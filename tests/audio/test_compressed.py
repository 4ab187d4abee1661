import io
from functools import cache

import av
import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal

from hydrobeam.audio import UnreadableAudio, open_audio
from tests.audio.recordings import id3_tag, noise, read_all, relative_error, sweep, with_ffmpeg, with_libsndfile, zeroed

RATE = 48_000
SOURCE = sweep(7, RATE, 2)  # Longer than one block of decoding.
ENCODERS = {
    "mp3": lambda: with_ffmpeg(SOURCE, RATE, "mp3", "libmp3lame"),
    "mp3 without header": lambda: with_ffmpeg(SOURCE, RATE, "mp3", "libmp3lame", options={"write_xing": "0"}),
    "mp3 vbr": lambda: with_libsndfile(SOURCE, RATE, "MP3", bitrate_mode="VARIABLE", compression_level=0.5),
    "mp2": lambda: with_ffmpeg(SOURCE, RATE, "mp2", "mp2"),
    "vorbis": lambda: with_libsndfile(SOURCE, RATE, "OGG", "VORBIS"),
    "opus": lambda: with_ffmpeg(SOURCE, RATE, "ogg", "libopus"),
    "m4a": lambda: with_ffmpeg(SOURCE, RATE, "ipod", "aac", options={"movflags": "frag_every_frame+delay_moov"}),
    "mp4 video": lambda: with_ffmpeg(SOURCE, RATE, "mp4", "aac", video=True),
    "mov video": lambda: with_ffmpeg(SOURCE, RATE, "mov", "pcm_s16le", video=True),
    "adts": lambda: with_ffmpeg(SOURCE, RATE, "adts", "aac"),
    "webm": lambda: with_ffmpeg(SOURCE, RATE, "webm", "libopus", options={"cluster_time_limit": "300"}),
    "mts video": lambda: with_ffmpeg(SOURCE, RATE, "mpegts", "ac3", video=True),
    "avi video": lambda: with_ffmpeg(SOURCE, RATE, "avi", "libmp3lame", video=True),
    "wma": lambda: with_ffmpeg(SOURCE, RATE, "asf", "wmav2", bit_rate=128_000),
    "adpcm": lambda: with_libsndfile(SOURCE, RATE, "WAV", "IMA_ADPCM"),
}


@cache
def encoded(name):
    return ENCODERS[name]()


def decoded_in_one_pass(content):
    with av.open(io.BytesIO(content)) as container:
        to_float = av.AudioResampler("flt")
        frames = [out for frame in container.decode(audio=0) for out in to_float.resample(frame)]
    return np.concatenate([frame.to_ndarray().reshape(-1, 2) for frame in frames])


@pytest.mark.parametrize("name", ENCODERS)
def test_matches_one_pass_of_ffmpeg_and_any_order_of_reads(saved, name):
    location = saved(encoded(name))
    samples, reader = read_all(location)
    expected = decoded_in_one_pass(encoded(name))
    assert (reader.sample_rate, reader.warnings) == (RATE, [])
    expected = expected[:-2048] if name == "wma" else expected  # Its decoder holds back the last packet.
    assert len(samples) == len(expected)
    # AAC, AC-3 and WMA fill some bands with random noise, which depends on where decoding began.
    assert relative_error(samples, expected) < 0.02
    assert_allclose(samples[:200_000], expected[:200_000], atol=1e-4)
    for start, stop in [(300_000, 300_001), (262_000, 263_000), (0, 5), (len(samples) - 700, len(samples))]:
        with open_audio(location) as reader:
            assert_array_equal(reader.read(start, stop), samples[start:stop])


@pytest.mark.parametrize("name", ["mp3", "mp3 vbr", "vorbis", "opus"])
def test_matches_libsndfile_and_has_no_encoder_delay(saved, name):
    samples, _ = read_all(saved(encoded(name)))
    assert samples.shape == SOURCE.shape
    assert_allclose(samples, soundfile.read(io.BytesIO(encoded(name)))[0], atol=0.01)


@pytest.mark.parametrize(
    ("format", "codec", "channels"),
    [("wv", "wavpack", 2), ("ipod", "alac", 2), ("matroska", "flac", 8), ("ogg", "flac", 1), ("tta", "tta", 2)],
)
def test_lossless_codecs_give_the_same_floats(saved, format, codec, channels):
    samples, reader = read_all(saved(with_ffmpeg(noise(300_000, channels), RATE, format, codec)))
    assert_array_equal(samples, noise(300_000, channels))
    assert reader.warnings == []


@pytest.mark.parametrize(("format", "codec", "channels"), [("ipod", "aac", 6), ("ogg", "libopus", 8)])
def test_surround_layouts_keep_every_channel(saved, format, codec, channels):
    source = sweep(0.5, RATE, channels)
    source[:, 3] = 0.3 * np.sin(2 * np.pi * 50 * np.arange(len(source)) / RATE)  # Encoders low-pass this channel.
    samples, _ = read_all(saved(with_ffmpeg(source, RATE, format, codec)))
    assert max(map(relative_error, samples[: len(source)].T, source.T)) < 0.3


@pytest.mark.parametrize("seconds", [0.005, 0.3])
@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_ogg_of_a_single_page(saved, seconds, subtype):
    content = with_libsndfile(sweep(seconds), RATE, "OGG", subtype)
    samples, reader = read_all(saved(content))
    assert_allclose(samples, soundfile.read(io.BytesIO(content), always_2d=True)[0], atol=1e-3)
    assert reader.warnings == []


@pytest.mark.parametrize(
    "name", ["mp3", "mp3 without header", "mp3 vbr", "vorbis", "opus", "mp4 video", "webm", "mts video"]
)
def test_damage_shifts_nothing(saved, name):
    intact, _ = read_all(saved(encoded(name)))
    samples, reader = read_all(saved(zeroed(encoded(name), 0.4, 2048)))
    assert samples.shape == intact.shape
    assert relative_error(samples[-2 * RATE :], intact[-2 * RATE :]) < 0.02
    assert np.count_nonzero(samples[:, 0] == 0) > 2000
    assert reader.warnings[0].startswith("damaged near")


@pytest.mark.parametrize("name", ["mp3", "mp3 vbr", "vorbis", "opus", "webm"])
def test_a_cut_file_keeps_what_decodes(saved, name):
    samples, reader = read_all(saved(encoded(name)[: len(encoded(name)) * 2 // 3]))
    assert 3 * RATE < len(samples) < 5 * RATE
    assert_array_equal(samples, read_all(saved(encoded(name)))[0][: len(samples)])
    assert "truncated" in reader.warnings[0]


@pytest.mark.parametrize("name", ["mp3", "mp3 vbr", "vorbis", "opus"])
def test_joined_files_are_read_in_turn(saved, name):
    samples, reader = read_all(saved(encoded(name) * 2))
    assert len(samples) == pytest.approx(2 * len(SOURCE), abs=2304)
    assert relative_error(samples[-len(SOURCE) :], SOURCE) < 0.2
    assert reader.warnings == []


@pytest.mark.parametrize(("format", "subtype"), [("MP3", None), ("OGG", "VORBIS")])
def test_joined_files_of_different_rates_are_refused(saved, format, subtype):
    parts = [with_libsndfile(sweep(0.5, rate), rate, format, subtype) for rate in (RATE, 22_050)]
    with pytest.raises(UnreadableAudio, match="convert the parts separately"):
        open_audio(saved(b"".join(parts)))


@pytest.mark.parametrize("prefix", ["tag", "junk"])
def test_what_surrounds_an_mp3_is_passed_over(saved, prefix):
    before = id3_tag(encoded("mp2")[:9000]) if prefix == "tag" else np.random.default_rng(0).bytes(3000)
    samples, reader = read_all(saved(before + encoded("mp3") + b"TAG" + bytes(125)))
    assert_array_equal(samples, read_all(saved(encoded("mp3")))[0])
    assert reader.warnings == []
