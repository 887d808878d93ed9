"""Prints docs/capacity.md's table of `tensim capacity` beside the figures of tt-metal's hand-tuned models."""

import argparse
import csv
import tempfile
from pathlib import Path

import tensim
from language_models import CONFIGS, model_in


def _line(model: str, published: dict[str, str]) -> str:
    def row_with(**options: str) -> tensim.CapacityRow:
        users, prompt = int(published["batch"]), int(published["context"])
        return tensim.capacity(model, users, prompt, 1, published["board"], **options).rows[0]

    usual, narrow = row_with(), row_with(experimental_weight_dtype="bfp4", math_fidelity="LoFi")
    cells = [published["model"], published["board"], "x".join(map(str, usual.mesh or ())), published["first_token_ms"]]
    cells += [f"{row.first_token_ns / 1e6:.0f}" if row.first_token_ns else "-" for row in (usual, narrow)]
    cells.append(published["tokens_s_user"])
    cells += [f"{row.tokens_per_s_user:.1f}" if row.tokens_per_s_user else "-" for row in (usual, narrow)]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path, help="whole_models/tt_metal_hand_tuned.csv")
    print("| Model | Board | Mesh | First, ms: tt-metal | bfp8 | bfp4 | Each, tokens/s: tt-metal | bfp8 | bfp4 |")
    print("|---|---|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for published in csv.DictReader(parser.parse_args().figures.read_text().splitlines()):
            if published["model"] in CONFIGS:
                print(_line(model_in(folder, published["model"]), published), flush=True)


if __name__ == "__main__":
    main()
