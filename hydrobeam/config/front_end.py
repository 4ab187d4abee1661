"""Settings that decide how audio becomes a spectrogram. A model is tied to them."""

from typing import Annotated, Literal

from pydantic import Field

from hydrobeam.config.section import Section, Several

Scale = Literal["mel", "slaney", "linear", "log"]


class AudioSettings(Section):
    sample_rate: int = Field(44_100, ge=100, le=1_000_000)
    channel: Literal["auto", "mix"] | Annotated[int, Field(ge=1)] = "auto"
    remove_dc: bool = True
    normalise: Literal["window", "recording", "none"] = "window"
    trim_db: float | None = Field(60.0, gt=0, le=200)
    skip_seconds: float = Field(0.0, ge=0)


class SpliceSettings(Section):
    seconds: float = Field(3.0, ge=0.001, le=3600)
    overlap: float = Field(0.0, ge=0, le=0.95)
    short: Literal["repeat", "zeros", "drop"] = "repeat"
    min_tail: float | None = Field(0.25, ge=0, le=1)
    max_per_recording: int | None = Field(None, ge=1)


class PcenSettings(Section):
    time_constant_seconds: float = Field(0.4, gt=0)
    gain: float = Field(0.98, ge=0, le=1)
    bias: float = Field(2.0, ge=0, le=1000)
    power: float = Field(0.5, gt=0, le=1)


class SpectrogramSettings(Section):
    scales: Several[Scale] = Field(("mel",), min_length=1, max_length=4)
    bands: int = Field(112, ge=8, le=1024)
    frames: int = Field(256, ge=8, le=2048)
    window_samples: int | None = Field(None, ge=16, le=65_536)
    min_hz: float | None = Field(None, ge=0)
    max_hz: float | None = Field(None, gt=0)
    compression: Literal["db", "pcen"] = "db"
    pcen: PcenSettings = PcenSettings()


class FrontEndSettings(Section):
    audio: AudioSettings = AudioSettings()
    splice: SpliceSettings = SpliceSettings()
    spectrogram: SpectrogramSettings = SpectrogramSettings()

    @property
    def splice_samples(self) -> int:
        return round(self.splice.seconds * self.audio.sample_rate)

    @property
    def top_hz(self) -> float:
        return self.spectrogram.max_hz or self.audio.sample_rate / 2

    @property
    def shape(self) -> tuple[int, int, int]:
        """Bands (lowest first), frames and channels of one example."""
        return self.spectrogram.bands, self.spectrogram.frames, len(self.spectrogram.scales)
