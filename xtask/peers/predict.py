"""The time for one protein, and how `fast` scales."""

from .bench import AVX2, BT426, betaturn, chains, heading, row, write_fasta

TITIN = 35_000


def main() -> None:
    heading("Prediction")
    protein = min(chains("bt426"), key=lambda chain: abs(len(chain["sequence"]) - 300))
    write_fasta("one.fasta", [protein["sequence"]])
    for model in ["esm", "esm-small", "fast", "hsvmlr"]:
        profile = [BT426 / f"pssm/{protein['id']}.pssm.gz"] if model == "hsvmlr" else []
        command = f"predict one.fasta --model {model} {'--pssm' * len(profile)}"
        betaturn(command, *profile, runs=1)
        row(f"{len(protein['sequence'])} residues, {model}", betaturn(command, *profile, runs=10).seconds)

    ours = betaturn("predict --model hsvmlr -o many.out", BT426 / "pssm")
    residues = sum(len(chain["sequence"]) for chain in chains("bt426"))
    note = f"{residues / ours.seconds:,.0f} residues/s; {ours.megabytes:.0f} MB"
    row(f"hsvmlr, {residues:,} residues", ours.seconds, note=note)

    sequences = [chain["sequence"] for chain in chains("train7907")]
    joined = "".join(sequences)
    for name, proteins, options, environment in [
        ("", sequences, "", {}),
        (", on AVX2", sequences, "", AVX2),
        (", as jsonl", sequences, "--format jsonl", {}),
        (", ten times", sequences * 10, "", {}),
        (", peptides of 10", [joined[start : start + 10] for start in range(0, len(joined), 10)], "", {}),
        (", titins", [joined[start : start + TITIN] for start in range(0, len(joined), TITIN)], "", {}),
    ]:
        write_fasta("many.fasta", proteins)
        residues = sum(map(len, proteins))
        ours = betaturn(f"predict many.fasta --model fast {options} -o many.out", environment=environment)
        note = f"{residues / ours.seconds:,.0f} residues/s; {ours.megabytes:.0f} MB"
        row(f"fast, {residues:,} residues{name}", ours.seconds, note=note)


main()
