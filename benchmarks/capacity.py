"""Sets the time of `tensim capacity` over all boards beside that of one `tensim run` of the model, both cold."""

import argparse
import tempfile

from language_models import model_in
from timed_run import timed_command, timed_run

_SERVING = ("-O2", "--trace", "--weight-dtype", "bfp8", "--kv-dtype", "bfp8", "--math-fidelity", "HiFi2")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="Qwen3-8B", help="hf:..., or a name in language_models.py")
    with tempfile.TemporaryDirectory() as folder:
        model = model_in(folder, parser.parse_args().model)
        one = timed_run(model, "--decode", "--batch", "32", "--seq", "2048", "--device", "p150", *_SERVING)
        every = timed_command("capacity", model, "--users", "32", "--prompt", "1920", "--output", "128", shows=True)
    print(f"\n{'32 users at 2,048 tokens':<32}{'Seconds':>9}{'Ratio':>7}{'MB':>7}")
    for title, cost in (("run, a decode step on p150", one), ("capacity, all boards", every)):
        print(f"{title:<32}{cost.seconds:>9.1f}{cost.seconds / one.seconds:>7.1f}{cost.megabytes:>7.0f}")


if __name__ == "__main__":
    main()
