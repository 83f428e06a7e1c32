"""The command line: python -m benchmarks.training {train,score,cost}."""

import argparse
from pathlib import Path

from benchmarks.training.measure import from_file, ranking_cost, table
from benchmarks.training.rounds import train, validate
from benchmarks.training.sites import Site, site_on_disk
from crawler.guidance.estimate.network import WEIGHTS_FILE


def named_site(argument: str) -> Site:
    name, _, root = argument.partition("=")
    if not (Path(root) / "index.html").is_file():
        raise argparse.ArgumentTypeError(f"{argument} is not NAME=FOLDER with an index.html in the folder")
    return site_on_disk(name, Path(root))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.training")
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train", help="rebuild the weights, then validate on sites left out")
    training.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    scoring = commands.add_parser("score", help="replay a file of hunts with the shipped weights")
    scoring.add_argument("hunts", type=Path)
    costing = commands.add_parser("cost", help="time the ranking over whole crawls")
    costing.add_argument("--query", default="zzqxjv")
    for command in (scoring, costing):
        command.add_argument("sites", nargs="+", type=named_site, metavar="NAME=FOLDER")
    arguments = parser.parse_args()

    if arguments.command == "train":
        shipped, held_out = train()
        shipped.save(arguments.output)
        print(table(validate(held_out)))
    elif arguments.command == "score":
        print(table([result for site in arguments.sites for result in from_file(arguments.hunts, site)]))
    else:
        print(f"{1000 * ranking_cost(arguments.sites, arguments.query):.2f} ms a page")


if __name__ == "__main__":
    main()
