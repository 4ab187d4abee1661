"""Write one HTML page about a dataset or a model. It needs no network to open.

A dataset's page has an audit, the fate of all audio, and a gallery to see and hear. A model's has its learning
curves, scores and worst mistakes, and its figures are also saved as PDF and PNG in a folder beside the page.
"""

import argparse
import posixpath


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DATASET|MODEL", help="a folder that `build` or `train` made")
    parser.add_argument("--out", metavar="FILE", help="the page to write (default: NAME-report.html beside the folder)")
    parser.add_argument("--audio", metavar="PATH", help="the folder of the source recordings, if they have moved")
    parser.add_argument("--no-audio", action="store_true", help="embed no sound, as the sources' terms may demand")
    parser.add_argument(
        "--evaluation",
        metavar="NAME",
        help="which folder in a model's evaluations/ to show in detail (default: a test on unheard sound)",
    )


def run(args: argparse.Namespace) -> None:
    from hydrobeam import model_info, storage
    from hydrobeam.dataset.info import INFO_FILE
    from hydrobeam.errors import InputError

    folder = storage.absolute(args.folder)
    is_model = storage.exists(storage.join(folder, model_info.INFO_FILE))
    if not is_model and not storage.exists(storage.join(folder, INFO_FILE)):
        raise InputError(
            f"{args.folder} is neither a dataset nor a finished model: it has no {INFO_FILE} or {model_info.INFO_FILE}"
        )
    if is_model and not {model_info.GRAPH_FILE, model_info.HISTORY_FILE}.intersection(storage.names_in(folder)):
        raise InputError(f"{args.folder} is an export. Name the folder that `hydrobeam train` made")

    from hydrobeam.reports.page import destination
    from hydrobeam.reports.sources import Listening

    listening = Listening(not args.no_audio, args.audio)
    # Outside the folder: --overwrite replaces that, and those who are given it may not be due the sounds.
    default = f"{folder if storage.is_local(folder) else posixpath.basename(folder)}-report.html"
    out = destination(args.out or default)
    if is_model:
        from hydrobeam.reports.model_report import model_report

        page, figures = model_report(folder, listening, args.evaluation)
        figure_folder = f"{posixpath.splitext(out)[0]}-figures"
        storage.make_folder(figure_folder)
        for name, content in figures.items():
            storage.write_bytes(storage.join(figure_folder, name), content)
        print(f"Figures: {figure_folder}")
    else:
        from hydrobeam.reports.dataset_report import dataset_report

        page, findings = dataset_report(folder, listening)
        for finding in findings:
            if finding.level in ("fault", "warning"):
                print(f"{finding.level.capitalize()}: {finding.title}.")
    storage.write_bytes(out, page)
    print(f"Report: {out} ({len(page) / 1e6:.1f} MB)")
