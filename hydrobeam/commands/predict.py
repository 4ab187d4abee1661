"""Find a model's classes in recordings, or in live audio.

Options after -- run the scoring as an Apache Beam job, as in: -- --runner=FlinkRunner
"""

import argparse

from hydrobeam.commands.options import positive_integer
from hydrobeam.errors import InputError

STANDARD_STREAM = "-"
LIVE_OPTIONS = ("rate", "channels", "encoding", "clock")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model folder, an export folder, or one file of an export")
    parser.add_argument("audio", nargs="+", metavar="AUDIO", help="files, folders or buckets; - is standard input")
    parser.add_argument("--out", metavar="FILE|DIR/", help="a table, or a folder for a table of each recording")
    parser.add_argument(
        "--format", choices=("csv", "jsonl", "raven", "audacity"), help="default: by the name of --out, or else csv"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace tables that are already at --out")
    parser.add_argument("--per", choices=("event", "window", "file"), default="event", help="what a row describes")
    parser.add_argument("--overlap", metavar="SHARE", help="of neighbouring windows, 0 to 0.95 (default: 0.5)")
    parser.add_argument(
        "--threshold", action="append", default=[], metavar="[LABEL=]P", help="instead of the model's; may be repeated"
    )
    parser.add_argument(
        "--ignore", action="append", default=[], metavar="LABEL", help="treat a class as background; may be repeated"
    )
    parser.add_argument("--max-event-seconds", metavar="S", help="report a longer event in pieces")
    parser.add_argument("--channel", metavar="N|auto|mix", help="default: as the model was built")
    parser.add_argument(
        "--skip-seconds", metavar="S", help="at the start of each file (default: as the model was built)"
    )
    parser.add_argument("--timezone", metavar="ZONE", help="of clocks that name none: Europe/Lisbon, UTC+02:00")
    parser.add_argument("--save-clips", metavar="DIR", help="keep the audio around each event, as DIR/<label>/*.wav")
    parser.add_argument("--clip-margin-seconds", metavar="S", help="kept on each side of an event (default: 1)")
    parser.add_argument("--workers", type=positive_integer, metavar="N", help="local threads (default: all cores)")
    live = parser.add_argument_group("standard input")
    live.add_argument("--rate", type=positive_integer, metavar="HZ", help="of raw PCM; WAV states its own")
    live.add_argument("--channels", type=positive_integer, metavar="N", help="of raw PCM (default: 1)")
    live.add_argument("--encoding", metavar="NAME", help="of raw PCM: s16le (the default), s24le, f32le, u8, ...")
    live.add_argument("--clock", metavar="now|TIME", help="when the first sample was recorded")
    parser.set_defaults(beam_options=[])


def run(args: argparse.Namespace) -> None:
    from hydrobeam.prediction.clips import prepare_folder
    from hydrobeam.prediction.model import open_model
    from hydrobeam.prediction.output import Output
    from hydrobeam.prediction.settings import read_settings, split_thresholds

    live = STANDARD_STREAM in args.audio
    if live and (len(args.audio) > 1 or args.beam_options):
        raise InputError("standard input (-) cannot be combined with files or with Beam options")
    if not live and (given := [name for name in LIVE_OPTIONS if getattr(args, name)]):
        raise InputError(f"--{given[0]} is only for standard input (-). For a raw file, use: - < FILE")
    if args.save_clips and args.per != "event":
        raise InputError("--save-clips keeps the audio of events, so it cannot be used with --per window or file")

    model = open_model(args.model)
    names = "per overlap ignore max_event_seconds channel skip_seconds timezone save_clips clip_margin_seconds"
    chosen = {name: getattr(args, name) for name in names.split()}
    settings = read_settings(model.info, thresholds=split_thresholds(args.threshold, model.info.classes), **chosen)
    out = None if args.out == STANDARD_STREAM else args.out
    output = Output(out, args.format, args.overwrite, settings, model.info)
    if settings.save_clips:
        prepare_folder(settings.save_clips)
    if live:
        from hydrobeam.prediction.live import predict_live
        from hydrobeam.prediction.stream import RawFormat

        predict_live(model, settings, output, RawFormat(args.rate, args.channels, args.encoding), args.clock)
    else:
        from hydrobeam.prediction.archive import predict_archive

        predict_archive(model, settings, output, args.audio, args.workers, args.beam_options)
