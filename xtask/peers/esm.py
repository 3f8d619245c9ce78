"""`predict --model esm` as a whole process, against PyTorch's forward pass through ESM-2 650M alone."""

import warnings
from typing import Any

import torch
from transformers import AutoTokenizer, EsmModel, logging

from .bench import AVX2, FULL, betaturn, chains, fastest, heading, row, write_fasta

NAME = "facebook/esm2_t33_650M_UR50D"


def main() -> None:
    heading("ESM-2")
    warnings.simplefilter("ignore")
    logging.set_verbosity_error()
    sequences = [chain["sequence"] for chain in chains("scop916")[:: 15 if FULL else 45]]
    residues = sum(map(len, sequences))
    write_fasta("esm.fasta", sequences)
    write_fasta("first.fasta", ["YNGK"])
    betaturn("predict first.fasta", runs=1)

    tokenizer, model = (
        AutoTokenizer.from_pretrained(NAME),
        EsmModel.from_pretrained(NAME, add_pooling_layer=False).eval(),
    )
    inputs = [tokenizer(sequence, return_tensors="pt") for sequence in sequences]

    def forward(encoder: Any) -> float:
        with torch.inference_mode():
            encoder(**inputs[0])
            return fastest(lambda: [encoder(**chain).last_hidden_state.sum() for chain in inputs], runs=1)[0]

    work = f"{len(sequences)} chains, {residues:,} residues"
    single = forward(model)
    model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, dtype=torch.qint8, inplace=True)
    # Taking turns gives both the same share of a machine's slow spells.
    rounds = [(betaturn("predict esm.fasta", runs=1), forward(model)) for _ in range(3)]
    ours = min((cost for cost, _ in rounds), key=lambda cost: cost.seconds)
    ratios = ", ".join(f"{theirs / cost.seconds:.2f}×" for cost, theirs in rounds)
    note = f"{residues / ours.seconds:.0f} residues/s; {ours.megabytes:.0f} MB; by round {ratios}"
    row(work, ours.seconds, ("PyTorch int8", min(theirs for _, theirs in rounds)), note)
    row("the same", ours.seconds, ("PyTorch fp32", single))
    for name, arguments, environment in [
        ("on AVX2 with VNNI", "", {"BETATURN_SIMD": "avxvnni"}),
        ("on AVX2", "", AVX2),
        ("with esm-small", "--model esm-small", {}),
    ]:
        betaturn(f"predict first.fasta {arguments}", runs=1, environment=environment)
        ours = betaturn(f"predict esm.fasta {arguments}", runs=1, environment=environment)
        row(f"the same {name}", ours.seconds, note=f"{residues / ours.seconds:.0f} residues/s; {ours.megabytes:.0f} MB")


main()
