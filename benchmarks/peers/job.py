"""The benchmark preset's job, spread over a DataLoader's workers as PyTorch users do it."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

RATE, SECONDS, WINDOW, HOP, BANDS = 44_100, 3, 2048, 1025, 128
FACTORS = (0.1, 0.5)


class Files:
    def __init__(self, paths: list[Path], spectrograms: Callable[[Path], Iterator[Any]], out: Path) -> None:
        self.paths, self.spectrograms, self.out = paths, spectrograms, out

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> int:
        """The worker writes its own output, unframed, so that nothing large crosses between processes."""
        examples = [spectrogram.astype("f2").tobytes() for spectrogram in self.spectrograms(self.paths[index])]
        (self.out / f"{index}.bin").write_bytes(b"".join(examples))
        return len(examples)


def build(spectrograms: Callable[[Path], Iterator[Any]]) -> None:
    from torch.utils.data import DataLoader

    parser = argparse.ArgumentParser()
    parser.add_argument("audio", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--workers", type=int, required=True)
    args = parser.parse_args()
    args.out.mkdir()
    paths = sorted(args.audio.glob("*/*.wav"), key=lambda path: -path.stat().st_size)
    print(sum(DataLoader(Files(paths, spectrograms, args.out), batch_size=None, num_workers=args.workers)))
