"""Writes the CloudFormation template that `sam deploy` takes. It fails on a cdk-nag finding."""

import argparse
import sys
from pathlib import Path

from functions.model.errors import ConfigError
from infra.settings import Settings, deployment_config
from layers.catalog import BUILD, ROOT


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m infra", description=__doc__)
    parser.add_argument("--config", help="the TOML config to deploy (default: the one that the CLI would use)")
    parser.add_argument("--out", type=Path, default=ROOT / "cdk.out", help="where the template goes")
    parser.add_argument("--rate", type=int, default=50, help="requests a second before the API answers 429")
    parser.add_argument("--stand-in", action="store_true", help="use empty bundles: to inspect, not to deploy")
    arguments = parser.parse_args()
    if not (arguments.stand_in or (BUILD / "code").is_dir()):
        sys.exit("The bundles are not built. Run: python -m layers")
    try:
        config, text = deployment_config(arguments.config)
    except ConfigError as error:
        sys.exit(str(error))
    from infra.stack import synthesize  # the CDK takes seconds to start

    built = None if arguments.stand_in else BUILD
    print(synthesize(Settings(config, text, built, arguments.out.absolute(), arguments.rate)))


if __name__ == "__main__":
    main()
